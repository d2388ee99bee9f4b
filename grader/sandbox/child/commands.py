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


_COMMANDS: dict[str, Callable[..., object]] = {
    "cd": os.chdir,
    "mkdir": _for_each(partial(os.makedirs, exist_ok=True)),
    "touch": _for_each(lambda path: Path(path).touch()),
    "cp": _copy,
    "mv": lambda *paths: [shutil.move(path, paths[-1]) for path in paths[:-1]],
    "rm": _for_each(_remove),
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


def run(script: str) -> str:
    """What the commands print. As in a kernel, one that fails or is unknown raises nothing."""
    printed = ""
    with chdir("."):
        for line in script.splitlines():
            lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            commands: list[list[str]] = [[]]
            with suppress(ValueError):
                for word in lexer:
                    commands.append([]) if word in ("&&", ";") else commands[-1].append(word)
            for words in commands:
                with suppress(OSError, TypeError, ValueError, LookupError):
                    printed += _run_one(words)
    return printed


def _run_one(words: list[str]) -> str:
    sign, target = words[-2:] if len(words) > 2 and words[-2] in (">", ">>") else ("", "")
    name, *rest = words[:-2] if sign else words
    if name != "echo":
        rest = [
            path for word in rest if word[:1] != "-" for path in sorted(glob.glob(word)) or [word]
        ]
    output = _COMMANDS[name](*rest)
    text = output if isinstance(output, str) else ""
    if sign:
        with open(target, "w" if sign == ">" else "a") as file:
            file.write(text)
    return "" if sign else text
