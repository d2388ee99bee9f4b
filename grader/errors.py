"""Errors that end a command with a message instead of a traceback."""


class GradeError(Exception):
    """Base of every error that is meant for the user to read."""

    exit_code = 3


class UsageError(GradeError):
    """The call, or a file handed to it, is wrong."""

    exit_code = 2


class CourseError(GradeError):
    """The course's own files are wrong. The message starts with the file and, if known, line."""


class NotRecorded(CourseError):
    """A check asks for something that a handout's recording cannot give."""


class SandboxError(GradeError):
    """The sandbox could not start. No student is to blame."""
