"""Fairmark: an autograder for machine-learning courses."""
