"""Proves an exercise before students meet it."""
