"""Which encoding a table was saved in."""

import logging
import re
from contextlib import suppress
from pathlib import Path

from grader.errors import UsageError

# Excel's "Unicode Text", and its plain "CSV" in each region and on older Macs.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "mac-roman"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5hkscs"),
)
_ADVICE = 'Save it as "CSV UTF-8" or as .xlsx.'


def decode(path: Path, data: bytes) -> tuple[str, str]:
    """The text and its encoding. A byte-order mark stays in the text, to be written back."""
    sample = data
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):  # valid UTF-8 is never left to a guess
            return data.decode(), "utf-8"
        # Ids and English names would drown out the few cells that tell encodings apart.
        cells = dict.fromkeys(re.split(rb'[,;\t\r\n"]+', data))
        sample = b",".join(cell for cell in cells if not cell.isascii())
    import chardet

    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if found is None:
        raise UsageError(f"{path} is not a table in text. {_ADVICE}")
    utf16 = "utf-16-be" if data.startswith(b"\xfe\xff") else "utf-16-le"
    encoding = {"utf-8-sig": "utf-8", "utf-16": utf16, "big5hkscs": "cp950"}.get(found, found)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f"{path}:{line}: this line is damaged, or is not {encoding} like the rest. {_ADVICE}"
        ) from None
    if not encoding.startswith("utf"):
        shown = next((line for line in text.splitlines() if not line.isascii()), "")
        logging.getLogger(__name__).warning(
            f"{path} was read as {encoding}: {shown[:80]!r}. "
            'If those letters are wrong, save it as "CSV UTF-8" or as .xlsx.'
        )
    return text, encoding
