"""Nothing is lost, and no process is left, however a run ends."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from classroom import (
    CLASS,
    DIE_ALWAYS,
    DIE_ONCE,
    SCORES,
    WAIT,
    Classroom,
    alive,
    cued,
    stage,
    wait_until,
)
from support import write_files
from toy import RIGHT

from grader.errors import UsageError
from grader.gradebook import Gradebook, final_marks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals and mounts")


def gradings(room):
    with closing(sqlite3.connect(room.out / "gradebook.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return sorted(student for (student,) in database.execute("SELECT student FROM gradings"))


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_leaves_no_process_and_resumes(tmp_path, sent):
    room = Classroom(
        tmp_path, CLASS | {"s004.py": cued(WAIT), "s005.py": RIGHT + "#"}, stage(tmp_path)
    )
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    run = room.start(
        env={"TMPDIR": str(scratch)},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: room.finished() == 3 and any(tmp_path.glob("waiting-*")), run)
    family = psutil.Process(run.pid).children(recursive=True)
    assert len(family) >= 3  # a worker, its warm parent and a student
    os.killpg(run.pid, sent)
    output = run.communicate()[0]
    if sent == signal.SIGINT:
        assert (run.returncode, alive(family)) == (130, [])
        assert output == "Stopped. What was graded is kept, and the same command resumes.\n"
    wait_until(lambda: not alive(family) and not any(scratch.iterdir()), seconds=20)
    with Gradebook.open(room.out) as book, pytest.raises(UsageError, match="not finished"):
        final_marks(book, "toy")

    (tmp_path / "go").touch()
    assert "2 graded now, 3 unchanged" in room.batch()
    assert room.scores() == SCORES | {"s004": "9", "s005": "9"}
    assert gradings(room) == ["s001", "s002", "s003", "s004", "s005"]


def test_a_dying_worker_costs_at_most_a_fault_which_is_retried(tmp_path):
    files = {"s001.py": cued(DIE_ONCE), "s002.py": cued(DIE_ALWAYS), "s003.py": RIGHT}
    room = Classroom(tmp_path, files, stage(tmp_path))
    assert "died twice on this submission (signal 9)" in room.batch(expect=3)
    assert room.scores() == {"s001": "9", "s002": "", "s003": "9"}
    assert "grader" in room.page("s002")
    room.decide("override", "s002", 9, "--reason", "Marked by reading")
    assert "1 graded now, 2 unchanged" in room.batch()
    assert room.result("s002")["score"] == 9
    assert "not a mark" not in room.page("s002")


def test_two_runs_on_one_folder_take_turns(tmp_path):
    room = Classroom(tmp_path, CLASS | {"s004.py": cued(WAIT)}, stage(tmp_path))
    first = room.start()
    wait_until(lambda: any(tmp_path.glob("waiting-*")), first)
    second = room.start()
    assert "Waiting for another command" in second.stdout.readline()
    (tmp_path / "go").touch()
    assert "4 graded now" in first.communicate()[0]
    assert "0 graded now, 4 unchanged" in second.communicate()[0]
    assert (first.returncode, second.returncode) == (0, 0)
    assert gradings(room) == ["s001", "s002", "s003", "s004"]


def test_a_decision_is_entered_while_a_run_is_grading(tmp_path):
    room = Classroom(tmp_path, CLASS | {"s004.py": cued(WAIT)}, stage(tmp_path))
    run = room.start()
    try:
        wait_until(lambda: room.finished() == 3 and any(tmp_path.glob("waiting-*")), run)
        room.decide("override", "s002", 8, "--reason", "Appeal")
        room.decide("bonus", "s004", 1)
        assert (run.poll(), room.result("s002")["score"]) == (None, 8)
    finally:
        (tmp_path / "go").touch()
    assert "4 graded now" in run.communicate()[0]
    assert room.scores() == SCORES | {"s002": "8", "s004": "10"}


def test_a_full_disk_is_named_and_the_same_command_resumes(tmp_path):
    room = Classroom(tmp_path, {f"s{n:03}.py": f"{RIGHT}# {n}" for n in range(20)})
    room.out.mkdir()
    script = """
        mount -t tmpfs -o size=800k none "$OUT" || exit 77
        "$@"; echo "exit $?"
        mount -o remount,size=50m none "$OUT"
        "$@"; echo "exit $?"
        cp -r "$OUT" "$OUT-kept"
    """
    private = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    command = [*private, "sh", "-c", script, "sh", sys.executable, "-m", "grader"]
    run = subprocess.run(
        command + room.arguments(),
        env=os.environ | {"OUT": str(room.out)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if "exit " not in run.stdout:
        pytest.skip(f"A small disk cannot be mounted here: {run.stdout}")
    full, resumed = run.stdout.split("exit 3\n")
    assert "No space left" in full or "disk is full" in full
    assert "Traceback" not in run.stdout
    assert resumed.endswith("exit 0\n")
    assert ", 0 unchanged" not in resumed
    room.out = tmp_path / "out-kept"
    assert set(room.scores().values()) == {"9"}
    assert len(gradings(room)) == room.finished() == 20


def test_a_gradebook_that_cannot_grow_is_named_and_the_same_command_resumes(tmp_path):
    """The full disk that any user can arrange: a limit on the size of a file."""
    import resource

    room = Classroom(tmp_path, {f"s{n:03}.py": f"{RIGHT}# {n}" for n in range(20)})
    limit = (400_000, resource.RLIM_INFINITY)
    run = room.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    output = run.communicate()[0]
    assert run.returncode == 3
    assert "gradebook.sqlite" in output
    assert "run the same command again" in output
    kept = len(gradings(room))
    assert 0 < kept < 20
    assert f"{kept} unchanged" in room.batch()
    assert list(room.scores().values()) == ["9"] * 20


def test_without_confinement_nothing_is_graded_unless_the_risk_is_accepted(room, monkeypatch):
    # A machine without the guards, as the workers see it.
    pretence = "from grader.sandbox.control.launcher import Launcher\n"
    pretence += "Launcher.confinement = lambda _: []\n"
    write_files(room.root, {"site/sitecustomize.py": pretence, "class/s002.py": RIGHT + "#"})
    monkeypatch.setenv("PYTHONPATH", str(room.root / "site"), prepend=os.pathsep)
    before = room.files()
    refusal = room.batch(expect=3)
    assert all(way in refusal for way in ("WSL", "container", "CI runner", "--unconfined"))
    assert room.files() == before
    with Gradebook.open(room.out) as book:
        assert [mark.score for mark in final_marks(book, "toy")] == [9, 6, 6]
    room.batch("--unconfined")
    assert room.scores()["s002"] == "9"


def test_a_worker_that_cannot_start_takes_no_mark_away(room, monkeypatch):
    broken = "import sys\nsys.modules['pytest'] = None\n"
    write_files(room.root, {"site/sitecustomize.py": broken, "class/s002.py": RIGHT + "#"})
    monkeypatch.setenv("PYTHONPATH", str(room.root / "site"), prepend=os.pathsep)
    before = room.files()
    assert "A grading process cannot start" in room.batch(expect=3)
    assert room.files() == before


def test_a_worker_whose_own_code_was_interrupted_grades_nobody_else(tmp_path):
    check = f"""
        import os, pathlib

        def spin():
            while True:
                pass

        @points("total", 0)
        def test_spin(student):
            "Notes the worker"
            with open({str(tmp_path / "workers")!r}, "a") as log:
                print(os.getpid(), file=log)
            student.use(spin)
    """
    idle, busy = "def use(f): pass\n", "def use(f): f()\n"
    changes = {"solutions/toy/test_hidden.py+": check, "solutions/toy/reference.py+": idle}
    changes["exercises/toy/exercise.toml+"] = "[rules]\ncpu_seconds = 0.2\n"
    files = {f"s00{n}.py": RIGHT + code for n, code in enumerate([idle, busy, idle + "#"])}
    room = Classroom(tmp_path, files, changes)
    room.batch()
    first, second, third = (tmp_path / "workers").read_text().split()
    assert first == second != third
