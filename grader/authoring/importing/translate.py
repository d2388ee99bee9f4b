"""Turns one test into the body of a check, in which the student's names are `student.name`."""

import ast
import builtins
import copy
import importlib
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from grader.authoring.importing.assignment import Code, Test
from grader.authoring.importing.nbgrader import AUTOTEST
from grader.authoring.importing.obstacles import Unconvertible, obstacle_in
from grader.authoring.importing.timeline import DEFINITIONS, Step, Timeline, is_hidden
from grader.authoring.importing.verdicts import with_verdicts
from grader.submission.names import replace_names, usage_of

FIXTURE = "student"
_SEEDING = re.compile(r"((\w+)(\.random)?)\.seed\(.*\)")
_NOSE = "grader.checks.nose"


@dataclass(frozen=True)
class Snapshot:
    """A value that the notebook goes on to change, kept under a second name for its tests."""

    name: str
    original: str
    after: Code


@dataclass(eq=False)
class ConvertedCheck:
    test: Test
    task: str
    hidden: bool
    body: list[ast.stmt]
    snapshots: set[Snapshot]
    notes: list[str] = field(default_factory=list)


class Translation:
    """Converts one test into a check. Raises `Unconvertible` if that cannot be done."""

    def __init__(self, timeline: Timeline, test: Test) -> None:
        if test in timeline.unparsed:
            raise Unconvertible(timeline.unparsed[test])
        self.timeline, self.test = timeline, test
        self.own = timeline.of[test]
        self.end = self.own[-1].position + 1 if self.own else 0
        self.included: dict[Step, dict[str, str]] = {}  # step -> {name: student's name for it}
        self.imports: list[ast.stmt] = []
        self.snapshots: set[Snapshot] = set()
        for step in self.own:
            self._include(step)

    @property
    def names(self) -> set[str]:
        """The student's names that the test reads."""
        return {name for names in self.included.values() for name in names}

    def check(self) -> ConvertedCheck:
        reached = self.timeline.reached_from(sorted(self.names), self.end)
        steps = sorted(self.included, key=lambda step: step.position)
        self._refuse_patches(steps, reached)
        body = list(self.imports)
        for step in steps:
            body += self._rewritten(step, reached)
        generators = [s for s in reached if isinstance(s.node, ast.FunctionDef) and _yields(s.node)]
        body = with_verdicts(body, self.test, {n for s in generators for n in s.usage.binds})
        hidden = any(is_hidden(step.block) for step in steps) or self.test.hidden
        check = ConvertedCheck(self.test, self._task(reached), hidden, body, self.snapshots)
        if hidden and not self.test.hidden:
            check.notes.append("it needs code from a hidden test, so it is hidden too.")
        if not any(step.is_answer for step in reached):
            check.notes.append(f"it uses no answer, so any attempt at `{check.task}` passes it.")
        if self.test.shown in ("False", "np.False_"):
            check.notes.append("its saved output is False, so that is what it asks for.")
        if any(re.search(r" is not (?!None|True|False)", step.text) for step in self.own):
            check.notes.append("data arrives as a copy, so `is not` always holds for it.")
        return check

    def _include(self, step: Step) -> None:
        """Adds a step to the check, with the test code and copyable code that it needs."""
        if step in self.included:
            return
        theirs = self.included[step] = {}
        reads = [(name.id, step.position) for name in step.usage.reads]
        reads += [(name.id, self.end) for name in step.usage.later]
        free = []
        for name, position in reads:
            origin = self.timeline.origin(name, position, self.test)
            if origin is None:
                free += [] if self._import_from_star(name) else [name]
            elif isinstance(origin.block, Test) or self._can_copy(origin):
                self._include(origin)
            else:
                theirs[name] = self._name_at(name, origin)
        classes = {
            n for n in theirs for s in self.timeline.in_code(n) if type(s.node) is ast.ClassDef
        }
        if obstacle := obstacle_in(step.node, free, theirs, classes):
            raise Unconvertible(obstacle)
        for name in free:
            if name == "display":
                self.imports += ast.parse("from IPython.display import display").body
            elif not hasattr(builtins, name) and name != AUTOTEST:
                theirs[name] = name  # a star import or a `global` may define it; `trial` checks
        if "random" in step.text and isinstance(step.block, Test):
            for earlier in self.timeline.of[step.block]:
                if earlier.position < step.position and _SEEDING.fullmatch(earlier.text):
                    self._include(earlier)

    def _can_copy(self, step: Step, within: Collection[Step] = ()) -> bool:
        """Whether given code can be copied into the check, where students cannot edit it."""
        timeline, node = self.timeline, step.node
        if step.is_import:
            return True
        if (
            step.is_answer
            or step in within
            or any(len(timeline.in_code(n)) > 1 for n in step.usage.binds)
        ):
            return False
        if isinstance(node, ast.FunctionDef):
            # One that the answers call, or that shares their cell, is the student's to edit.
            is_copyable = not any(other.is_answer for other in timeline.of[step.block])
            is_copyable &= not any(isinstance(part, ast.Global) for part in ast.walk(node))
        else:
            is_copyable = isinstance(node, ast.Assign) and "random" not in step.text
            is_copyable &= not any(
                step.usage.binds & (other.usage.names | _declared_global(other.node))
                for other in timeline.code
                if other.is_answer or not isinstance(other.node, DEFINITIONS)
            ) and not any(_is_costly(part) for part in ast.walk(node))
        origins = (timeline.origin(name, self.end, self.test) for name in step.usage.names)
        return is_copyable and all(
            origin is None or self._can_copy(origin, [*within, step]) for origin in origins
        )

    def _import_from_star(self, name: str) -> bool:
        for step in reversed(self.timeline.steps[: self.end]):
            match step.node:
                case ast.ImportFrom(str(module), [ast.alias("*")]):
                    module = _NOSE if module == "nose.tools" else module
                    with suppress(Exception):  # a helper file, or missing: ask the student's
                        if name in _exports(module):
                            self.imports += ast.parse(f"from {module} import {name}").body
                            return True
        return False

    def _name_at(self, name: str, origin: Step) -> str:
        """The name to read for the value set by `origin`: a snapshot's, if it changes later."""
        if self.timeline.in_code(name)[-1] is origin:
            return name
        snapshot = self._snapshot(name, origin)
        self.snapshots.add(snapshot)
        return snapshot.name

    def _snapshot(self, name: str, origin: Step) -> Snapshot:
        assert isinstance(origin.block, Code)
        suffix = re.sub(r"\W", "_", origin.block.question or f"cell{origin.block.cell}")
        rivals = [
            s for s in self.timeline.in_code(name) if s.block.question == origin.block.question
        ]
        if origin.block.question and rivals[-1] is not origin:
            suffix += f"_cell{origin.block.cell}"
        return Snapshot(f"{name}_{suffix}", name, origin.block)

    def _refuse_patches(self, steps: list[Step], reached: list[Step]) -> None:
        read_by_them = {name.id for step in reached for name in step.usage.later}
        for step in steps:
            if isinstance(step.block, Test) and not step.is_import:
                altered = step.changes - self.timeline.modules
                altered |= step.usage.binds if self.timeline.assignment.tests_share_names else set()
                for name in sorted(altered & read_by_them):
                    if self.timeline.in_code(name) or step.block is self.test:
                        raise Unconvertible(
                            f"it deletes or changes `{name}`, which the student's code reads in "
                            "another process"
                        )

    def _rewritten(self, step: Step, reached: list[Step]) -> list[ast.stmt]:
        node, theirs = copy.deepcopy(step.node), self.included[step]
        usage = usage_of(node)
        if step.is_import:
            return ast.parse(_without_nose(step.text)).body
        # A test needs a local copy of any student's value that it changes.
        copied = sorted(theirs.keys() & (usage.binds | step.changes))
        before = [f"{name} = deepcopy({FIXTURE}.{theirs[name]})" for name in copied]
        seeding = _SEEDING.fullmatch(step.text)
        draws = any("random" in s.text for s in reached if isinstance(s.node, DEFINITIONS))
        if seeding and draws and self.timeline.in_code(seeding[2]):
            before.append(f"{FIXTURE}.{step.text}")
        remote = {id(name) for name in (*usage.reads, *usage.later) if name.id in theirs}

        def spelled(name: ast.Name) -> ast.expr:
            if id(name) in remote and name.id not in copied:
                return ast.Attribute(ast.Name(FIXTURE, ast.Load()), theirs[name.id], ast.Load())
            return name

        for part in ast.walk(node):  # the test's own `student` must not hide the fixture
            if id(part) not in remote and not isinstance(part, ast.keyword | ast.alias):
                for attribute in ("id", "arg", "name"):
                    if (name := getattr(part, attribute, "")) in (FIXTURE, "reference"):
                        setattr(part, attribute, f"{name}_")
        return [*ast.parse("\n".join(before)).body, replace_names(node, spelled)]

    def _task(self, reached: list[Step]) -> str:
        """Picks the check's task: an answer it needs, as unwritten tasks' checks are not run."""
        direct = {
            name: theirs for names in self.included.values() for name, theirs in names.items()
        }
        answers = [step for step in reached if step.is_answer and _named(step, self.timeline)]
        if not answers:
            before = [s for s in self.timeline.code if s.is_answer and s.position < self.end]
            answers = [step for step in before if _named(step, self.timeline)]
        if not answers:
            raise Unconvertible("no answer comes before it")
        step = max(
            answers, key=lambda s: (bool(_named(s, self.timeline) & direct.keys()), s.position)
        )
        name = min(_named(step, self.timeline), key=lambda name: (name not in direct, name))
        if name in direct:
            return direct[name]
        return self._name_at(name, step)


def _named(step: Step, timeline: Timeline) -> set[str]:
    return (step.usage.binds | step.changes) - timeline.modules


def _declared_global(node: ast.stmt) -> set[str]:
    return {name for part in ast.walk(node) if isinstance(part, ast.Global) for name in part.names}


def _is_costly(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and not ast.unparse(node.func).endswith(".array")


def _yields(function: ast.FunctionDef) -> bool:
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function))


def _exports(module: str) -> Collection[str]:
    loaded = importlib.import_module(module)
    return getattr(loaded, "__all__", None) or [n for n in vars(loaded) if not n.startswith("_")]


def _without_nose(statement: str) -> str:
    if statement.endswith("import *"):
        return ""  # each name that it gives is imported by itself
    if re.fullmatch(r"import nose(\.tools)?", statement):
        return f"import types, {_NOSE} as tools\nnose = types.SimpleNamespace(tools=tools)"
    statement = statement.replace("from nose import tools", "import nose.tools as tools")
    return re.sub(r"\bnose\.tools\b", _NOSE, statement.replace("as tools as", "as"))
