"""Questions with known answers: the probes, and the eye chart."""
