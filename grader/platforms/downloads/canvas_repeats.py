"""Takes off the `-1` that Canvas adds to a file's name when a student uploads that name again.

The student may also have written the `-1`, as in `fold-1.csv`, so the other files have a say.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from grader.platforms.downloads.part import Part, renamed
from grader.submission.document import is_code_file
from grader.submission.reading.limits import MOST_CODE_BYTES
from grader.submission.reading.tree import File, Refused

# It stands before the last extension or before all of them: `a.tar-1.gz`, `a-1.tar.gz`.
_SUFFIX = re.compile(r"(?<=.)-([1-7]|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w+)*$)")


def restore_names(parts: list[Part]) -> None:
    by_student = defaultdict(list)
    for part in parts:
        by_student[part.student].append(part)
    for own in by_student.values():
        _restore(own)


def _restore(parts: list[Part]) -> None:
    files = [(part, part.node) for part in parts if isinstance(part.node, File)]
    plain = {file.name: _SUFFIX.sub("", file.name, count=1) for _, file in files}
    claims = Counter(plain.values())
    code = cache(lambda: _code([file for _, file in files]) if len(files) > 1 else "")
    for part, file in files:
        name = plain[file.name]
        if name != file.name and claims[name] == 1 and _was_added(file.name, name, code):
            part.node = renamed(file, name)


def _was_added(saved: str, plain: str, code: Callable[[], str]) -> bool:
    if saved.lower().endswith(".ipynb"):
        # `exercise-3.ipynb` may say which exercise it answers, and it runs under any name.
        stem = re.escape(plain[: -len(".ipynb")])
        return bool(re.search(rf"(%run|import|from) +(\./)?{stem}\b(?!-)", code()))
    return saved not in code() or bool(re.search(rf"(?<![\w-]){re.escape(plain)}", code()))


def _code(files: list[File]) -> str:
    texts, room = [], MOST_CODE_BYTES
    for file in files:
        if is_code_file(file.name) and file.size <= room:
            room -= file.size
            with suppress(Refused, PermissionError):  # it is reported when the work is read
                texts.append(file.read().decode(errors="replace"))
    return "\n".join(texts)
