"""Asking a model once: faults, budget and reuse."""
