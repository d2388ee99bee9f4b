"""The `grade` command."""

from grader.cli.root import main

__all__ = ["main"]
