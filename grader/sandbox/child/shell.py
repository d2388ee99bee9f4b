"""What IPython gives a notebook: magics, `In`, `Out`, `_` and `display`. No kernel starts."""

import builtins
import re
import sys
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from grader.sandbox.child import commands
from grader.sandbox.child.loader import Loader
from grader.submission.magics import IDLE
from grader.submission.program import SHOWN
from grader.submission.watched_calls import CALLED, with_watched_calls

MOST_TIMED_RUNS = 1000
_LATEST = ("_", "__", "___")


class Shell:
    """IPython's own shell takes a while to build, so that waits until it is first used."""

    def __init__(self, namespace: dict[str, Any], loader: Loader) -> None:
        self._namespace, self._loader = namespace, loader
        self._inputs, self._outputs, self._latest = [""], dict[int, object](), ["", "", ""]
        self._builtins = {
            **dict.fromkeys(("In", "_ih"), self._inputs),
            **dict.fromkeys(("Out", "_oh"), self._outputs),
            SHOWN: self._shown,
            "get_ipython": lambda: self.ipython,
            "display": _display,
        }
        vars(builtins).update(self._builtins)

    def begin_cell(self, source: str, with_events: bool) -> None:
        """Extensions such as autoreload act on the events between two cells."""
        if with_events:
            events = self.ipython.events
            cell = SimpleNamespace(raw_cell=source, transformed_cell=source, cell_id=None)
            if len(self._inputs) > 1:
                events.trigger("post_execute")
                events.trigger(
                    "post_run_cell", SimpleNamespace(success=True, result=None, info=cell)
                )
            events.trigger("pre_execute")
            events.trigger("pre_run_cell", cell)
        self._inputs.append(source)

    def _shown(self, value: Any, count: int) -> None:
        if value is not None:
            names = self._namespace
            self._outputs[count] = names[f"_{count}"] = value
            is_ours = all(names.get(n, v) is v for n, v in zip(_LATEST, self._latest, strict=True))
            self._latest = [value, *self._latest[:2]]
            names.update(zip(_LATEST, self._latest, strict=True) if is_ours else ())

    @cached_property
    def ipython(self) -> Any:
        from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
        from IPython.utils.text import SList
        from traitlets.config import Config

        # Code that asks whether it is in a notebook looks for one of these three names.
        kind: Any = type("ZMQInteractiveShell", (InteractiveShell,), {"kernel": SimpleNamespace()})
        config = Config({"HistoryManager": {"enabled": False}, "IPKernelApp": {}})
        before = dict(self._namespace)
        shell = kind.instance(config=config, user_module=sys.modules["__main__"], colors="nocolor")
        for name in (*_LATEST, *self._builtins):
            self._namespace.pop(name, None)
        self._namespace |= before
        vars(builtins).update(self._builtins)

        def output_of(line: str) -> str:
            return commands.run(shell.var_expand(line, 2), self._skip)

        shell.last_execution_result = ExecutionResult(None)  # type: ignore[no-untyped-call]
        # A kernel sends these to the page. Printed, they would loop in code that displays stdout.
        shell.display_pub.publish = shell.display_pub.clear_output = lambda *_, **__: None
        shell.enable_gui = lambda gui=None: None
        shell.enable_matplotlib = lambda gui=None: (None, "agg")
        shell.system = lambda line: print(output_of(line), end="")
        shell.getoutput = lambda line, **_: SList(output_of(line).splitlines())
        shell.safe_execfile = lambda file, names, *_, **__: self._loader.run_file(str(file), names)
        if CALLED in vars(builtins):
            shell.ast_transformers.append(SimpleNamespace(visit=with_watched_calls))
        self._replace_magics(shell)
        return shell

    def _replace_magics(self, shell: Any) -> None:
        def timeit(line: str, cell: str | None = None) -> Any:
            return real_timeit(_brief(line), cell, self._namespace)

        def script(line: str, cell: str) -> None:
            if line.split()[:1] in ([], ["bash"], ["sh"]):
                print(commands.run(cell, self._skip), end="")
            elif line.split()[0] not in ("false", "true", "echo"):  # ways to switch a cell off
                self._skip(line)

        def store(line: str) -> None:
            shell.extension_manager.load_extension("storemagic")  # which takes this one's place
            shell.run_line_magic("store", line)

        lines, cells = (shell.magics_manager.magics[kind] for kind in ("line", "cell"))
        real_timeit = shell.find_line_magic("timeit")
        shell.find_cell_magic("script")  # some versions load their magics only when asked
        for table in (lines, cells):
            table |= dict.fromkeys(IDLE, lambda *args: None) | {"timeit": timeit}
        lines["store"] = store
        cells |= dict.fromkeys(("bash", "sh", "script"), script)

    def _skip(self, command: str) -> None:
        self._loader.failures.append(OSError(f"no program can be started here: {command[:80]}"))


def _display(*_: object, **options: object) -> Any:
    return SimpleNamespace(update=_display, display=_display) if options.get("display_id") else None


def _brief(line: str) -> str:
    """`%timeit` repeats its code for seconds. Once is enough, unless a few runs were asked for."""
    options = re.match(r"(\s*-(?:[nrp] ?\d+|[tcqo]+)(?!\S))*", line)
    assert options
    counts = dict(re.findall(r"-([nr]) ?(\d+)", options[0]))
    if "n" in counts and int(counts["n"]) * int(counts.get("r", 7)) <= MOST_TIMED_RUNS:
        return line
    return f"-n1 -r1 {re.sub(r'-[nr] ?[0-9]+', '', options[0])} {line[options.end() :]}"
