import subprocess
import sys

import pytest
from toy import RIGHT, toy_course


@pytest.fixture
def run_pytest(tmp_path):
    toy_course(tmp_path, {"exercises/toy/toy.py": RIGHT + "def centre(values): return values"})

    def run(*options, typed=""):
        command = [sys.executable, "-m", "pytest", "exercises/toy", "-pno:cacheprovider", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, input=typed)

    return run


def test_plain_pytest_gives_the_judges_verdicts(run_pytest):
    printed = run_pytest().stdout
    assert "1 failed, 2 passed" in printed
    assert "call: centre(np.array([1.0, 2.0]))" in printed


def test_the_debugger_stops_where_the_check_fails(run_pytest):
    printed = run_pytest("--pdb", typed="p 'seen', actual.tolist(), expected.tolist()\nc\n").stdout
    assert "('seen', [1.0, 2.0], [-0.5, 0.5])" in printed
    assert "1 failed, 2 passed" in printed
