"""Finds unusually alike code. It is evidence for a person, and never changes a mark."""
