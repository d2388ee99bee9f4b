"""Runs in the student's process. It never sees a check or an answer, and is never trusted."""
