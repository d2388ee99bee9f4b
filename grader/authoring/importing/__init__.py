"""Converts an nbgrader or Otter source notebook into an exercise.

nbgrader, otter -> assignment -> timeline -> translate -> code, statement, files -> trial -> report
"""
