"""The few shell commands that notebooks use to arrange their files. No process may be started."""

import glob
import os
import re
import shlex
import shutil
from collections.abc import Callable
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path


def _for_each(action: Callable[[str], object]) -> Callable[..., object]:
    return lambda *paths: [*map(action, paths)]


def _copy(*paths: str) -> None:
    *sources, target = paths
    for source in sources:
        place = Path(target, Path(source).name) if os.path.isdir(target) else Path(target)
        if os.path.isdir(source):
            shutil.copytree(source, place, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, place)


def _remove(path: str) -> None:
    shutil.rmtree(path) if os.path.isdir(path) else os.remove(path)


def _unpack(archive: str, folder: str = ".") -> None:
    """An archive within a submission arrives as a folder of the same name."""
    if os.path.isdir(archive):
        shutil.copytree(archive, folder, dirs_exist_ok=True)
    else:
        shutil.unpack_archive(archive, folder)


def _substitute(script: str, *paths: str) -> None:
    """`sed -i 's/old/new/'`, in which groups and repeats need a backslash."""
    kind, old, new, flags = script.split(script[1])
    if kind != "s":
        raise ValueError(script)
    swapped = re.sub(r"\\?[(){}+?|]", lambda sign: sign[0][1:] or f"\\{sign[0]}", old)
    for path in map(Path, paths):
        lines = path.read_text().splitlines(keepends=True)
        count = 0 if "g" in flags else 1
        path.write_text("".join(re.sub(swapped, new, line, count=count) for line in lines))


_HERE_DOCUMENT = re.compile(r"""<<-? ?['"]?(\w+)['"]?""")
_COMMANDS: dict[str, Callable[..., object]] = {
    "cd": os.chdir,
    "mkdir": _for_each(partial(os.makedirs, exist_ok=True)),
    "touch": _for_each(lambda path: Path(path).touch()),
    "cp": _copy,
    "mv": lambda *paths: [shutil.move(path, paths[-1]) for path in paths[:-1]],
    "rm": _for_each(_remove),
    "sed": _substitute,
    "unzip": _unpack,
    "tar": lambda *words: _unpack(*(word for word in words if not re.fullmatch("[xzjvf]+", word))),
    "echo": lambda *words: " ".join(words) + "\n",
    "cat": lambda *paths: "".join(Path(path).read_text() for path in paths),
    "ls": lambda *paths: "".join(f"{name}\n" for name in _listed(paths or (".",))),
    "pwd": lambda: os.getcwd() + "\n",
}


def _listed(paths: tuple[str, ...]) -> list[str]:
    return [
        n for path in paths for n in (sorted(os.listdir(path)) if os.path.isdir(path) else [path])
    ]


def run(script: str, on_unknown: Callable[[str], None]) -> str:
    """What the commands print. As in a kernel, one that fails raises nothing."""
    printed, lines = "", iter(script.splitlines())
    with chdir("."):
        for line in lines:
            given = None
            if here := _HERE_DOCUMENT.search(line):
                given = "".join(
                    f"{text}\n" for text in iter(partial(next, lines, here[1]), here[1])
                )
                line = line.replace(here[0], "")
            for words in _commands_in(_with_variables(line)):
                with suppress(OSError, TypeError, ValueError, LookupError, re.error):
                    if (
                        words[0] not in _COMMANDS
                        or "|" in words
                        or (words[0] == "sed" and "-i" not in words)
                    ):
                        on_unknown(shlex.join(words))
                    else:
                        printed += _run_one(words, given)
    return printed


def _with_variables(line: str) -> str:
    parts = re.split(r"('[^']*')", line)  # every second one is quoted
    return "".join(part if n % 2 else os.path.expandvars(part) for n, part in enumerate(parts))


def _commands_in(line: str) -> list[list[str]]:
    lexer = shlex.shlex(re.sub(r"\s[2&]> ?\S+", "", line), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    with suppress(ValueError):
        for word in lexer:
            commands.append([]) if word in ("&&", ";") else commands[-1].append(word)
    return commands


def _run_one(words: list[str], given: str | None) -> str:
    sign, target = words[-2:] if len(words) > 2 and words[-2] in (">", ">>") else ("", "")
    name, *rest = words[:-2] if sign else words
    if name != "echo":
        rest = [p for word in rest if word[:1] != "-" for p in sorted(glob.glob(word)) or [word]]
    output = _COMMANDS[name](*rest) if given is None else given
    text = output if isinstance(output, str) else ""
    if sign:
        with open(target, "w" if sign == ">" else "a") as file:
            file.write(text)
    return "" if sign else text


def system(command: str) -> int:
    """Stands in for `os.system`, which tells of a failure only by its result."""
    unknown: list[str] = []
    print(run(command, unknown.append), end="")
    return 127 << 8 if unknown else 0
