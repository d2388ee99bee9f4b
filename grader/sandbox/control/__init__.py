"""Runs in the judge's process: starts, talks to, limits and ends a student's process."""
