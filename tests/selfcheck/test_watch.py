import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import psutil
import pytest
from sample_feedback import RIGHT, SUMMED

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C to a process group")


@contextmanager
def watching(course, *arguments):
    """Yields a function that waits for the next score. Ends with Ctrl-C, which must tidy up."""
    scratch = course.root.parent / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-P", "-m", "grader", "means", *arguments, "--watch", "--json"]
    with subprocess.Popen(
        command,
        cwd=course.root,
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:

        def next_score():
            lines = []
            while (line := process.stdout.readline()) not in (b"}\n", b""):
                lines.append(line)
            assert b"Watching" in process.stderr.readline()
            return json.loads(b"".join([*lines, line]))["score"]

        backstop = threading.Timer(120, process.kill)
        backstop.start()
        try:
            yield next_score
            children = psutil.Process(process.pid).children(recursive=True)
            os.killpg(process.pid, signal.SIGINT)
            rest, errors = process.communicate()
        finally:
            backstop.cancel()
            process.kill()
    # Python writes a line again if Ctrl-C comes between the system call and its bookkeeping.
    assert (rest, re.sub(rb"\AWatching .*", b"", errors).strip()) == (b"", b"")
    assert psutil.wait_procs(children, timeout=10)[1] == []
    assert list(scratch.iterdir()) == []


def test_every_way_of_saving_gives_one_result(course, work):
    with watching(course, "--html", work.with_name("page.html")) as next_score:
        assert next_score() == 0
        work.write_text(SUMMED)
        assert next_score() == 2
        work.with_name(".means.py.swp").write_text(RIGHT)
        work.with_name(".means.py.swp").replace(work)
        assert next_score() == 4
        work.touch()
        work.rename(work.with_name("means.py~"))
        time.sleep(0.1)
        work.write_text(SUMMED)
        assert next_score() == 2


def test_a_helper_module_beside_a_given_file_is_watched(course, tmp_path):
    (tmp_path / "means.py").write_text("from helpers import mean, centre\n")
    (tmp_path / "helpers.py").write_text(RIGHT.replace("xs - mean(xs)", "xs"))
    with watching(course, tmp_path / "means.py") as next_score:
        assert next_score() == 2
        (tmp_path / "helpers.py").write_text(RIGHT)
        assert next_score() == 4


def test_ctrl_c_during_an_endless_loop_leaves_nothing(course, work):
    settings = course.exercise("means").settings_file
    settings.write_text(settings.read_text() + "[rules]\ncpu_seconds = 100\n")
    with watching(course) as next_score:
        assert next_score() == 0
        work.write_text("def mean(xs):\n    open('begun', 'w')\n    while True:\n        pass\n")
        for _ in range(2000):
            if list((course.root.parent / "scratch").rglob("begun")):
                break
            time.sleep(0.05)
        else:
            pytest.fail("The loop never began.")
