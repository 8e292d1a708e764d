"""Recognising and preparing image bytes."""
