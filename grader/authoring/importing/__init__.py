"""Converts an nbgrader or Otter source notebook into an exercise.

`reading` parses it, `translate` turns tests into checks, and `trial` drops the checks that fail.
"""
