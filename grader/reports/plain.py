"""Users' text, made safe for a terminal or a log."""

import re

# Control characters move the cursor or start escape sequences; the others reorder the line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out every control character except tab and newline."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
