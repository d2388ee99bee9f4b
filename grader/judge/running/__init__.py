"""Runs one check against one solution."""
