"""Confines a judge whose checks are not trusted. It can still start a sandbox of its own."""

import os
import sys
from pathlib import Path

from landlockpy import AccessFS, Ruleset, Scope

from grader.locations import PACKAGE
from grader.sandbox.confine import landlock, limits, seccomp

_PROGRAMS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")  # the dynamic loader's tools lie there
_FONTS = ("/etc/fonts", "/usr/share/fontconfig")  # matplotlib runs fc-list, which complains without
_TO_RUN_A_SANDBOX = """
    clone fork vfork execve wait4 waitid kill setsid setpgid prctl arch_prctl set_tid_address
    prlimit64 sendmsg recvmsg shutdown getsockopt capget capset seccomp landlock_create_ruleset
    landlock_add_rule landlock_restrict_self mbind
""".split()  # noqa: SIM905


def confine_checks(readable: list[Path], writable: list[Path], private: list[Path]) -> None:
    """Where Landlock does not work, this does nothing: the sandbox then needs root's powers."""
    own = [Path(sys.executable), Path(sys.prefix, "pyvenv.cfg"), Path("/proc")]
    roots = [*readable, *own, *map(Path, (*landlock.SYSTEM, *_PROGRAMS, *_FONTS, *sys.path))]
    roots = [root for root in dict.fromkeys(root.resolve() for root in roots) if root.exists()]
    files = landlock.around(roots, [path for path in private if path.exists()])

    def restrict() -> None:
        with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
            for root in filter(Path.is_dir, [*roots, PACKAGE.parent]):
                rules.allow_path(root, AccessFS.READ_DIR)
            for path in files:
                rules.allow_path(path, AccessFS.READ_FILE | AccessFS.EXECUTE)
            for folder in writable:
                rules.allow_path(folder, landlock.OWN)
            rules.allow_path(os.devnull, AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
            rules.restrict()

    if landlock.works(restrict, writable[0]):
        rules = seccomp.guard(_TO_RUN_A_SANDBOX)
        restrict()
        limits.drop_powers()
        if rules:
            rules.load()
