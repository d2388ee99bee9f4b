"""Keeps student code to the libraries and its own scratch folder."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import landlockpy
from landlockpy import AccessFS, AccessNet, Ruleset, Scope

from grader.sandbox.confine.readable import require_readable, sample_files
from grader.sandbox.protocol.orders import ParentSettings

SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/fonts"),
    *("/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/dev/null"),
    *("/sys/devices/system/cpu", "/sys/fs/cgroup", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"),
)
_READ = AccessFS.READ_FILE | AccessFS.READ_DIR
OWN = (
    _READ
    | AccessFS.WRITE_FILE
    | AccessFS.TRUNCATE
    | AccessFS.MAKE_REG
    | AccessFS.MAKE_DIR
    | AccessFS.MAKE_SYM
    | AccessFS.REMOVE_FILE
    | AccessFS.REMOVE_DIR
    | AccessFS.REFER
)


class Landlock:
    """Two rule sets, which must both allow a path. The detailed one is built only once."""

    def __init__(self, setup: ParentSettings) -> None:
        roots = [Path(path).resolve() for path in (*SYSTEM, *sys.path, *setup.libraries)]
        roots = [root for root in dict.fromkeys(roots) if root.exists()]
        # What does not exist yet, such as the results, is closed too; a missing history is not.
        private = [Path(path) for path in (*setup.private, setup.scratch_root)]
        private = [path for path in private if path.name != ".git" or path.exists()]
        self._coarse = [(root, _READ if root.is_dir() else AccessFS.READ_FILE) for root in roots]
        self._libraries = around(roots, private)
        self._scratch_root = Path(setup.scratch_root)
        self._rules: dict[str, tuple[set[Path], Ruleset]] = {}
        self.share("", [])

    def share(self, name: str, data: list[Path]) -> None:
        """Prepares the rules under which these files and folders can be read too."""
        data = [path.resolve() for path in data if path.exists()]
        fine = Ruleset(handled_fs=AccessFS.READ_FILE | AccessFS.REFER, handled_net=AccessNet.NONE)
        for path in (*self._libraries, *map(str, data), "/proc"):
            fine.allow_path(path, AccessFS.READ_FILE)
        fine.allow_path(self._scratch_root, AccessFS.READ_FILE | AccessFS.REFER)
        # Each child adds these anew, so a folder stands for its files, unless scratch lies in it.
        above = self._scratch_root.parents
        self._rules[name] = {path if path.parent in above else path.parent for path in data}, fine

    def apply(self, scratch: str, shared: str = "") -> str:
        data, fine = self._rules[shared]
        with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as own:
            for root, access in self._coarse:
                own.allow_path(root, access)
            for path in data:
                own.allow_path(path, AccessFS.READ_FILE)
            own.allow_path("/proc/self", _READ)
            own.allow_path(os.devnull, AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
            own.allow_path(scratch, OWN)
            own.restrict()
        fine.restrict()
        return "landlock"


def around(roots: list[Path], private: list[Path]) -> list[str]:
    """The fewest paths that cover these roots but nothing private. Landlock can only allow."""
    closed, above = set(map(str, private)), {str(p) for path in private for p in path.parents}
    seen, due = set[str](), list(map(str, roots))
    while due:
        if (path := due.pop()) not in seen and path not in closed:
            seen.add(path)
            if path in above:
                due += [entry.path for entry in os.scandir(path) if not entry.is_symlink()]
    return sorted(seen - above)


def works(restrict: Callable[[], object], scratch: Path) -> bool:
    """Tries it in another process. On some file systems, such as WSL's, its rules allow nothing."""
    if not (pid := os.fork()):
        try:
            samples = sample_files()
            restrict()
            require_readable(samples)
            os.listdir(scratch)
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def guard(setup: ParentSettings) -> Landlock | None:
    try:
        supported = landlockpy.supported()
    except OSError:  # an older container answers "not permitted" to calls that it does not know
        return None
    rules, root = Landlock(setup) if supported else None, setup.scratch_root
    return rules if rules and works(lambda: rules.apply(root), Path(root)) else None
