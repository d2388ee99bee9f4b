"""Notices a task that calls something forbidden."""
