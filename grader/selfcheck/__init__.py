"""Checks run on one's own machine: progress, watching a file, a live notebook, pytest, doctor."""
