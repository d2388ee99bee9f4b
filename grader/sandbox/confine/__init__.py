"""Runs in the student's process, once, before any of their code: the guards."""
