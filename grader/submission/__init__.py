"""Turns one student's files into a program. It parses their code, and never runs it."""
