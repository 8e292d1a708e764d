"""The pages of the eye chart."""
