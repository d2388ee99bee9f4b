import subprocess
import sys

from toy import RIGHT, toy_course


def test_plain_pytest_gives_the_judges_verdicts(tmp_path):
    toy_course(tmp_path, {"exercises/toy/toy.py": RIGHT + "def centre(values): return values"})
    command = [sys.executable, "-m", "pytest", "exercises/toy", "-p", "no:cacheprovider"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 2 passed" in run.stdout
    assert "call: centre(np.array([1.0, 2.0]))" in run.stdout
