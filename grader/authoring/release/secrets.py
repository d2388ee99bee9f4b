"""Lists a course's secrets, and finds them even if renamed, quoted or reformatted."""

import ast
import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from grader.course import Course, Exercise
from grader.course.answers import given_modules, task_modules
from grader.course.layout import OPEN_SEED
from grader.files import files_in
from grader.submission.document import is_code_file, read_document
from grader.submission.notebook import Unreadable
from grader.submission.syntax import bound_name, is_stub

# In tokens. Shorter code often matches by coincidence.
FEWEST_IN_ANSWER, FEWEST_IN_HELPER, FEWEST_IF_RENAMED = 8, 16, 20
MOST_BETWEEN_LINES = 2000  # characters: room for a docstring or comments
SHORTEST_SEED = 16  # characters
_OPERATORS = b"-+*/@=%^&~"
_KEPT = (string.ascii_letters + string.digits + "_").encode() + _OPERATORS
_TO_SPACES = bytes(byte if byte in _KEPT else ord(" ") for byte in range(256))
_NAME = re.compile(rb" ([^\d ]\w*)")
_ESCAPE = re.compile(rb"\\(?:[rt]|u[0-9a-f]{4})")
_COMMENT = re.compile(rb"#.*")
_GIVEN = re.compile(r"#\s*given\s*$", re.MULTILINE)


def _tokens(content: bytes) -> bytes:
    """Reduces text to words and operators between spaces, without quotes or brackets."""
    tokens = b" %s " % content.translate(_TO_SPACES)  # a list of them would not fit a large file
    for operator in _OPERATORS:
        tokens = tokens.replace(b"%c" % operator, b" %c " % operator)
    while b"  " in tokens:
        tokens = tokens.replace(b"  ", b" ")
    return tokens


def _names(tokens: bytes) -> set[bytes]:
    return {found[1] for found in _NAME.finditer(tokens)}


def _plain(content: bytes) -> bytes:
    """Removes NUL bytes and escapes, so that UTF-8, UTF-16 and notebook JSON compare equal."""
    return _ESCAPE.sub(b" ", content.replace(b"\0", b"").replace(b"\\n", b"\n"))


class Text:
    """A file to search."""

    def __init__(self, content: bytes) -> None:
        self._plain = _plain(content)
        self.tokens = _tokens(self._plain)
        self.vocabulary = _names(self.tokens)

    @cached_property
    def code(self) -> bytes:
        return _tokens(_COMMENT.sub(b"", self._plain))


@dataclass(frozen=True)
class Secret:
    what: str
    lines: tuple[bytes, ...]  # as tokens
    variables: frozenset[bytes] = frozenset()  # the names that a copy may have changed

    @cached_property
    def _words(self) -> list[bytes]:
        return b"".join(self.lines).split()

    @cached_property
    def _fixed_words(self) -> set[bytes]:
        return _names(b"".join(self.lines)) - self.variables

    def is_in(self, text: Text) -> bool:
        if not self.lines or not self._fixed_words <= text.vocabulary:
            return False
        return self._is_copied(text.tokens) or self._is_renamed(text)

    def _is_copied(self, tokens: bytes) -> bool:
        start = -1
        while (start := tokens.find(self.lines[0], start + 1)) >= 0:
            end = start + 1
            for line in self.lines:
                found = tokens.find(line, end - 1, end + MOST_BETWEEN_LINES + len(line))
                if found < 0:
                    break
                end = found + len(line)
            else:
                return True
        return False

    def _is_renamed(self, text: Text) -> bool:
        if not self.variables or len(self._words) < FEWEST_IF_RENAMED:
            return False
        return any(self._pattern.search(tokens) for tokens in (text.code, text.tokens))

    @cached_property
    def _pattern(self) -> re.Pattern[bytes]:
        """A regex that matches the code under any consistent renaming of its variables."""
        parts, seen = [], set()
        for word in self._words:
            if word not in self.variables:
                parts.append(re.escape(word))
            else:
                parts.append((rb"(?P=%s)" if word in seen else rb"(?P<%s>\w++)") % word)
                seen.add(word)
        return re.compile(b" %s " % b" ".join(parts))


class _Seed(Secret):
    def is_in(self, text: Text) -> bool:
        """Finds the seed as a word. A long seed is also found inside a longer word."""
        (seed,) = self.lines
        return (seed.strip() if len(seed) > SHORTEST_SEED else seed) in text.tokens


def secrets_of(course: Course) -> list[Secret]:
    """Collects the seed and the secret code of every exercise, even those not being released."""
    folders = (course.root / "exercises", course.root / "solutions")
    files = (
        path
        for folder in folders
        for name, path in files_in(folder).items()
        if is_code_file(name) or name.endswith(".toml")
    )
    stamps = tuple((path, (stat := path.stat()).st_mtime_ns, stat.st_size) for path in files)
    return list(_secrets_of(course.root, course.seed, stamps))


@lru_cache(maxsize=1)
def _secrets_of(root: Path, *state: object) -> list[Secret]:
    course, found = Course(root), list[Secret]()
    if course.seed != OPEN_SEED and (seed := _tokens(course.seed.encode())).strip():
        advice = "" if len(seed) > SHORTEST_SEED else " (make solutions/seed.txt long and random)"
        found.append(_Seed(f"the secret seed{advice}", (seed,)))
    given = Text(b"\n".join(code for e in course.exercises() for code in _marked_as_given(e)))
    for exercise in course.exercises():
        found += [secret for secret in _secrets_in(exercise) if not secret.is_in(given)]
    return found


def _secrets_in(exercise: Exercise) -> Iterator[Secret]:
    checks = _read(exercise.public_checks, exercise.probes, exercise.picture)
    stubs = (
        [exercise.stub, *given_modules(exercise).values()]
        if task_modules(exercise)
        else [exercise.stub]
    )
    public = _read(exercise.public_checks, exercise.probes, exercise.picture, *stubs)
    for path in (p for name, p in files_in(exercise.private).items() if is_code_file(name)):
        source = path.relative_to(exercise.course.root).as_posix()
        for node, lines in _statements(path):
            name = bound_name(node)
            what = f"`{name}` of {source}"
            if path == exercise.hidden_checks and (name or "").lower().startswith("test"):
                # A hidden check may repeat a public one's code, to run it on the secret seed.
                yield Secret(what, _lines(lines[node.lineno - 1 : node.end_lineno]))
                yield from _unless_in(checks, _bodies(what, node, lines, FEWEST_IN_ANSWER))
            elif path == exercise.source:
                yield from _bodies(
                    what if name else f"code of {source}", node, lines, FEWEST_IN_HELPER
                )
            elif name in exercise.tasks and isinstance(node, ast.Assign | ast.AnnAssign):
                # The stub may give a task's variable its first value. If that were the whole
                # answer, the stub would earn points, which the release refuses anyway.
                yield from _unless_in(_read(*stubs), _answer(what, name, node, lines))
            elif name in exercise.tasks or (name and _is_mistake(node)):
                yield from _answer(what, name, node, lines)
            elif name:  # the stub may provide a helper, and the public checks may need one too
                yield from _unless_in(public, _bodies(what, node, lines, FEWEST_IN_HELPER))


def _answer(what: str, name: str, node: ast.stmt, lines: list[str]) -> Iterator[Secret]:
    if is_stub(node):
        return
    if isinstance(node, ast.FunctionDef):
        yield Secret(what, _lines([f"def {name}", *_body(node, lines)]))
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield from _bodies(what, node, lines, FEWEST_IN_ANSWER)
    else:
        yield from _bodies(what, node, lines, 0)


def _bodies(what: str, node: ast.stmt, lines: list[str], fewest: int) -> Iterator[Secret]:
    """Yields a secret for a function's body, an assignment, or each method of a class."""
    if isinstance(node, ast.ClassDef):
        for method in node.body:
            if isinstance(method, ast.FunctionDef) and method.name != "__init__":
                yield from _bodies(
                    f"{what} (its method `{method.name}`)", method, lines, FEWEST_IN_HELPER
                )
        return
    variables = {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}
    variables |= {
        n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    }
    code = _lines(_body(node, lines))
    if len(b"".join(code).split()) >= fewest:
        yield Secret(what, code, frozenset(name.encode() for name in variables))


def _body(node: ast.stmt, lines: list[str]) -> list[str]:
    if not isinstance(node, ast.FunctionDef):
        return lines[node.lineno - 1 : node.end_lineno]
    body = node.body[ast.get_docstring(node) is not None :]
    return lines[body[0].lineno - 1 : node.end_lineno] if body else []


def _lines(code: list[str]) -> tuple[bytes, ...]:
    lines = (_tokens(_COMMENT.sub(b"", _plain(line.encode()))) for line in code)
    return tuple(line for line in lines if line.strip())


def _unless_in(text: Text, secrets: Iterator[Secret]) -> Iterator[Secret]:
    return (secret for secret in secrets if not secret.is_in(text))


def _is_mistake(node: ast.stmt) -> bool:
    return any("mistake(" in ast.unparse(d) for d in getattr(node, "decorator_list", ()))


def _marked_as_given(exercise: Exercise) -> Iterator[bytes]:
    """Functions of the stub or a helper module whose heading ends in `# given`."""
    if assignment := exercise.assignment:  # its author has said, line by line, what is given
        yield from (cell.given.encode() for cell in assignment.cells)
        yield from (test.code.encode() for test in assignment.tests if not test.is_hidden)
    for path in filter(Path.is_file, [exercise.stub, *given_modules(exercise).values()]):
        for statement, lines in _statements(path):
            for node in ast.walk(statement):
                if isinstance(node, ast.FunctionDef | ast.ClassDef):
                    heading = "\n".join(lines[node.lineno - 1 : node.body[0].lineno - 1])
                    if _GIVEN.search(heading):
                        yield "\n".join(lines[node.lineno - 1 : node.end_lineno]).encode()


def _statements(path: Path) -> Iterator[tuple[ast.stmt, list[str]]]:
    """Top-level statements, each with the lines of its file or cell."""
    try:
        document = read_document(path.name, path.read_bytes())
    except Unreadable:  # it holds no code
        return
    for statement in document.statements:
        yield statement.node, statement.cell.source.split("\n")


def _read(*paths: Path) -> Text:
    return Text(b"\n".join(path.read_bytes() for path in paths if path.is_file()))
