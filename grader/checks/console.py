"""The `console` fixture."""


class Console:
    """The standard input and output of the student's code, during one check."""

    def __init__(self) -> None:
        self.output = ""  # with the prompts of `input`, and without what was typed
        self.unread = ""

    def type(self, text: str) -> None:
        """Adds to what `input` and `sys.stdin` will read. End each line with a newline."""
        self.unread += text
