"""What IPython gives a notebook: magics, `_`, `Out` and `display`. No kernel starts."""

import builtins
import functools
import re
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from grader.sandbox.child import commands
from grader.submission.magics import IDLE
from grader.submission.program import SHOWN
from grader.submission.watched_calls import CALLED, with_watched_calls

MOST_TIMED_RUNS = 1000


def provide(namespace: dict[str, Any], run_file: Callable[[str, dict[str, Any]], None]) -> None:
    """The shell takes a while to build, so that waits until the first `get_ipython()`."""
    outputs: dict[int, object] = {}
    latest = ["", "", ""]

    def shown(value: Any, count: int) -> None:
        if value is not None:
            outputs[count] = namespace[f"_{count}"] = value
            names = ("_", "__", "___")
            is_ours = all(namespace.get(n, v) is v for n, v in zip(names, latest, strict=True))
            latest[:] = [value, *latest[:2]]
            namespace.update(zip(names, latest, strict=True) if is_ours else ())

    get_ipython = functools.cache(lambda: _build(namespace, run_file))
    vars(builtins).update(
        {SHOWN: shown, "Out": outputs, "_oh": outputs, "get_ipython": get_ipython}
    )
    vars(builtins)["display"] = lambda *args, **kwargs: None


def _build(namespace: dict[str, Any], run_file: Callable[[str, dict[str, Any]], None]) -> Any:
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.text import SList
    from traitlets.config import Config

    before, display = dict(namespace), vars(builtins)["display"]
    config = Config({"HistoryManager": {"enabled": False}})
    main = sys.modules["__main__"]
    shell: Any = InteractiveShell.instance(config=config, user_module=main, colors="nocolor")
    for name in ("_", "__", "___", "Out", "_oh"):
        namespace.pop(name, None)
    namespace |= before
    vars(builtins)["display"] = display

    shell.enable_gui = lambda gui=None: None
    shell.enable_matplotlib = lambda gui=None: (None, "agg")
    shell.system = lambda line: print(commands.run(shell.var_expand(line, 1)), end="")
    shell.getoutput = lambda line, **_: SList(commands.run(shell.var_expand(line, 1)).splitlines())
    shell.safe_execfile = lambda file, names, *_, **__: run_file(str(file), names)
    if CALLED in vars(builtins):
        shell.ast_transformers.append(SimpleNamespace(visit=with_watched_calls))
    lines, cells = (shell.magics_manager.magics[kind] for kind in ("line", "cell"))
    timeit = shell.find_line_magic("timeit")
    ours: dict[str, Callable[..., object]] = dict.fromkeys(IDLE, lambda *args: None)
    ours["timeit"] = lambda line, cell=None: timeit(_brief(line), cell, namespace)
    lines |= ours
    cells |= ours | dict.fromkeys(("bash", "sh"), lambda _, cell: shell.system(cell))
    return shell


def _brief(line: str) -> str:
    """`%timeit` repeats its code for seconds. Once is enough, unless a few runs were asked for."""
    options = re.match(r"(\s*-(?:[nrp] ?\d+|[tcqo]+)(?!\S))*", line)
    assert options
    counts = dict(re.findall(r"-([nr]) ?(\d+)", options[0]))
    if "n" in counts and int(counts["n"]) * int(counts.get("r", 7)) <= MOST_TIMED_RUNS:
        return line
    return f"-n1 -r1 {re.sub(r'-[nr] ?[0-9]+', '', options[0])} {line[options.end() :]}"
