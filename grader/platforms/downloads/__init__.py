"""Splits a platform's download into one entry for each student."""
