"""The eye chart: the probes at many levels, and the threshold of each ability."""
