"""Where the libraries lie that student code may read, and what among them it may not."""

import os
import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

from grader.locations import BUNDLED, cache_folder


def import_path() -> list[str]:
    """Never the working folder or a checkout: answers lie there."""
    numpy = find_spec("numpy")
    beside_numpy = Path(numpy.origin).parents[1] if numpy and numpy.origin else None
    standard = Path(os.__file__).parent

    def holds_libraries(path: Path) -> bool:
        installed = path.name in ("site-packages", "dist-packages", "DLLs") or path == beside_numpy
        return installed or path.is_relative_to(standard)

    return [os.path.abspath(entry) for entry in sys.path if entry and holds_libraries(Path(entry))]


def support_folders() -> list[str]:
    """Shared objects and time zones beyond the system's own, as conda brings them."""
    parts = ("lib", "share/zoneinfo")
    prefixes = [os.path.join(p, part) for p in (sys.prefix, sys.base_prefix) for part in parts]
    named = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    return [*prefixes, *(folder for folder in named if os.path.basename(folder).startswith("lib"))]


def font_cache() -> Path | None:
    """Without a lasting folder, matplotlib lists the machine's fonts again on every run."""
    folder = cache_folder() / "matplotlib"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def closed_paths(private: Iterable[Path]) -> list[str]:
    """These, the bundled answers, and every repository whose history may hold either."""
    paths = [path.resolve() for path in (BUNDLED / "solutions", *private)]
    histories = [folder / ".git" for path in paths for folder in path.parents]
    installed = [Path(folder, "grader", "bundled") for folder in import_path()]
    return sorted({os.path.realpath(path) for path in (*paths, *histories, *installed)})


def find_library(module: str) -> ModuleSpec | None:
    """Where this module lies among the libraries. Nothing is imported."""
    folders, spec = import_path(), None
    for part in module.split("."):
        spec = PathFinder.find_spec(part, folders)
        folders = [os.path.join(folder, part) for folder in folders]
    return spec
