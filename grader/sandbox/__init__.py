"""Runs student code in a confined process, and carries data to and from it."""
