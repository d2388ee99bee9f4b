"""Installs this checkout into `.venv`, using nothing but Python itself."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(*extras: str) -> None:
    """The versions in constraints.txt. A second run installs only if the lists have changed."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Fairmark needs Python 3.11 or newer.")
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = HOME / "-".join(["installed", *extras])
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {HOME}", flush=True)
    if not PYTHON.exists():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    target = f".[{','.join(extras)}]" if extras else "."
    run("pip", "install", "--quiet", "--constraint", "constraints.txt", "--editable", target)
    stamp.write_bytes(wanted)


def run(module: str, *arguments: str) -> None:
    """Runs a module of the environment from the checkout's root, and exits if it fails."""
    if code := subprocess.run([PYTHON, "-m", module, *arguments], cwd=ROOT).returncode:
        sys.exit(code)
