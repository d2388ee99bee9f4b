import subprocess
import sys

import pytest
from support import run_grade

WITHOUT_GUARDS = """
import errno, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for name in ("landlock_create_ruleset", "seccomp", "chroot"):
    rules.add_rule(pyseccomp.ERRNO(errno.EPERM), name)
rules.load()
from grader.cli import main
main()
"""


def test_every_guard_holds(confined, tmp_path):
    run = run_grade("doctor", cwd=tmp_path)
    assert (run.returncode, run.stdout.count("  holds  ")) == (0, 13), run.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs seccomp to hide the guards")
def test_missing_guards_are_found_by_trying_them():
    command = [sys.executable, "-P", "-c", WITHOUT_GUARDS, "doctor"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stdout.count("  FAILS  ")) == (1, 6), run.stdout + run.stderr
    assert "holds  Sleeping is limited" in run.stdout
