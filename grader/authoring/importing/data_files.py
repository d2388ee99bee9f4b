"""Chooses which files beside the notebook go to students, and which stay with the solutions."""

import ast
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from grader.authoring.files import Files
from grader.authoring.importing.assignment import Prose
from grader.authoring.importing.timeline import Step, Timeline, is_hidden
from grader.authoring.importing.translate import ConvertedCheck
from grader.authoring.new import OWN_MODULES
from grader.files import walk

MOST_MEGABYTES = 200
_LINK = re.compile(r"""\]\(<?([^)\s>]+)|\bsrc=["']([^"']+)""")
_TAKES_PATH = re.compile(r"\b(open|Path|path\.join|listdir|scandir|walk|load\w*|\w+Folder)$")
_WRITER = re.compile(r"(.*\.)?(to_\w+|save\w*|dump|write\w*)")


def data_files(timeline: Timeline, name: str) -> tuple[Files, Files]:
    """Returns the public and the private files by relative path, and notes those left out."""
    assignment = timeline.assignment
    folder = assignment.path.parent
    prose = "\n".join(block.text for block in assignment.blocks if isinstance(block, Prose))
    if "(attachment:" in prose:
        assignment.notes.append("Images attached to cells were left out: save and link them.")
    linked = {unquote(found[1] or found[2]) for found in _LINK.finditer(prose)}
    written = _found(folder, (text for step in timeline.code for text in _written_by(step)))
    visible = [step for step in timeline.steps if not is_hidden(step.block)]
    # A module that only the solution imports may be the solution.
    named = _found(folder, _named_by(visible, imports_of=[s for s in visible if not s.is_answer]))
    every = _found(folder, _named_by(timeline.steps, imports_of=timeline.steps))
    if assignment.public_files is None:
        public = named - written
        private = every - named - written
    else:
        public, private = _found(folder, assignment.public_files), set()
        for listed in (*assignment.public_files, *assignment.private_files):
            if not _found(folder, [listed]):
                assignment.notes.append(f"{listed} is listed in the settings, but is not there.")
    public |= _found(folder, linked, whole_folders=False) - written - private
    private = (private | _found(folder, assignment.private_files)) - public
    for path in sorted(every - public - private):
        why = "the notebook writes it" if path in written else "the settings do not list it"
        assignment.notes.append(f"{path} was not copied: {why}.")
    for path in sorted(private):
        assignment.notes.append(f"{path} is in solutions/, where students' code cannot read it.")
    return _read(timeline, public, name), _read(timeline, private, name)


def point_at_private_files(check: ConvertedCheck, private: Files) -> None:
    """Rewrites a check's paths to private files to point into solutions/, and hides it."""

    class Locator(ast.NodeTransformer):
        def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
            return node

        def visit_Constant(self, node: ast.Constant) -> ast.AST:
            name = posixpath.normpath(node.value) if isinstance(node.value, str) else ""
            if not any(path == name or path.startswith(f"{name}/") for path in private):
                return node
            if not check.hidden:
                check.notes.append(f"it reads {name}, which students do not get, so it is hidden.")
            check.hidden = True
            return ast.parse(f"str(Path(__file__).parent / {name!r})", mode="eval").body

    check.body = [*map(Locator().visit, check.body)]


def _read(timeline: Timeline, paths: set[str], name: str) -> Files:
    files, folder = {}, timeline.assignment.path.parent
    ours = rf"({OWN_MODULES}|{name})\.py|(readme|import)\.md|exercise\.toml|recorded\.bin"
    for path in sorted(paths):
        if path.startswith("../") or os.path.isabs(path):
            why = "it lies outside the notebook's folder"
        elif path.endswith(".ipynb"):
            why = "a notebook may hold solutions"
        elif re.fullmatch(ours, path, re.IGNORECASE):
            why = "an exercise has a file of that name"
        elif (folder / path).stat().st_size > MOST_MEGABYTES << 20:
            why = f"it is larger than {MOST_MEGABYTES} MB"
        else:
            files[path] = (folder / path).read_bytes()
            continue
        timeline.assignment.notes.append(f"{path} was not copied: {why}.")
    return files


def _found(folder: Path, names: Iterable[str], whole_folders: bool = True) -> set[str]:
    found = set()
    for name in set(names):
        path = Path(os.path.normpath(name))
        if os.path.isfile(folder / path):
            found.add(path.as_posix())
        elif whole_folders and os.path.isdir(folder / path) and re.match(r"\w", str(path)):
            inside = filter(Path.is_file, walk(folder / path))
            found |= {(path / file.relative_to(folder / path)).as_posix() for file in inside}
    return found


def _strings(node: ast.AST) -> Iterator[str]:
    for part in ast.walk(node):
        if isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield part.value


def _named_by(steps: list[Step], imports_of: list[Step]) -> Iterator[str]:
    for step in steps:
        # A plain word, such as a column's name, is a path only where it is used as one.
        yield from (text for text in _strings(step.node) if re.search(r"[./]", text))
        for node in ast.walk(step.node):
            if isinstance(node, ast.Call) and _TAKES_PATH.search(ast.unparse(node.func)):
                yield from (text for first in node.args[:1] for text in _strings(first))
    for node in (part for step in imports_of for part in ast.walk(step.node)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = (
                [a.name for a in node.names] if isinstance(node, ast.Import) else [node.module]
            )
            for path in (Path(*module.split(".")) for module in modules if module):
                yield f"{path}.py"
                yield from (str(package / "__init__.py") for package in (path, *path.parents[:-1]))


def _written_by(step: Step) -> Iterator[str]:
    for call in (node for node in ast.walk(step.node) if isinstance(node, ast.Call)):
        called, strings = ast.unparse(call.func), list(_strings(call))
        is_opened_to_write = called.endswith("open") and {"w", "wb", "x", "a"} & set(strings)
        if is_opened_to_write:
            yield from strings
        elif _WRITER.fullmatch(called):
            direct = [*call.args, *(keyword.value for keyword in call.keywords)]
            yield from (s for a in direct if isinstance(a, ast.Constant) for s in _strings(a))
