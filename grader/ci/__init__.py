"""Grades on CI platforms, and writes the results in the format that each one reads."""
