"""A real Dask scheduler and two workers, on loopback and with TLS as the docs set it up."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace

import psutil
import pytest
from classroom import CLASS, SCORES, WAIT, Classroom, alive, call, cued, stage, wait_until
from large_course import READING, large_course
from staffroom import marks_in, serving
from students import Remote
from support import ROOT, write_files
from toy import RIGHT

from grader.batch import machine_store
from grader.batch.keys import grader_identity
from grader.batch.pool import WorkerProcess
from grader.batch.protocol import Job, WorkerSetup, encode
from grader.submission.files import Submission

pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("openssl"), reason="needs Linux and openssl"
)
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def documented(language):
    guide = (ROOT / "docs/reference/cluster.md").read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", guide[guide.index("## TLS") :], re.DOTALL)[1]


@pytest.fixture
def cluster(tmp_path):
    keys = tmp_path / "keys"
    keys.mkdir()
    subprocess.run(documented("sh"), shell=True, cwd=keys, check=True, capture_output=True)
    (keys / "dask.yaml").write_text(documented("yaml").replace("/etc/fairmark", str(keys)))
    env = {"DASK_CONFIG": str(keys / "dask.yaml")}
    meeting, scratch = tmp_path / "scheduler.json", tmp_path / "scratch"
    scratch.mkdir()

    with ExitStack() as stack:
        log = stack.enter_context((tmp_path / "dask.log").open("w"))

        def dask(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--protocol", "tls", *LOOPBACK]
            process = subprocess.Popen(
                [*command, "--scheduler-file", meeting],
                env=os.environ | env | {"TMPDIR": str(scratch)},
                cwd=keys,
                stderr=log,
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        wait_until(lambda: (tmp_path / "dask.log").read_text().count("Registered to") == 2)
        address = json.loads(meeting.read_text())["address"]
        yield SimpleNamespace(address=address, env=env, workers=workers, scratch=scratch)


def test_a_cluster_gives_the_files_of_a_local_run_though_a_worker_is_killed(tmp_path, cluster):
    files = CLASS | {"s004.py": cued(WAIT)} | {f"t{number}.py": RIGHT for number in range(6)}
    room = Classroom(tmp_path, files, stage(tmp_path))
    assert cluster.address.startswith("tls://127.0.0.1:")

    def answers():
        return list(cluster.scratch.glob("fairmark-course-*"))

    older = "import grader.version\ngrader.version.__version__ = '0.0.0'\n"
    site = write_files(tmp_path / "site", {"sitecustomize.py": older})
    path = os.pathsep.join([str(site), *filter(None, [os.environ.get("PYTHONPATH")])])
    run = room.start("--scheduler", cluster.address, env=cluster.env | {"PYTHONPATH": path})
    assert "where the run has 0.0.0" in run.communicate()[0]
    assert (run.returncode, answers(), room.finished()) == (3, [], 0)

    run = room.start("--scheduler", cluster.address, env=cluster.env)
    wait_until(lambda: any(tmp_path.glob("waiting-*")), run)
    assert {folder.stat().st_mode & 0o777 for folder in answers()} == {0o700}
    victim = psutil.Process(int(next(tmp_path.glob("waiting-*")).name.partition("-")[2]))
    assert victim.pid in [worker.pid for worker in cluster.workers]
    orphans = victim.children(recursive=True)
    victim.kill()
    wait_until(lambda: not alive(orphans), seconds=20)
    (tmp_path / "go").touch()
    output = run.communicate()[0]
    assert run.returncode == 0, output
    assert answers() == []
    assert room.scores() == {name[:-3]: "9" for name in files} | SCORES
    assert "seccomp" in room.result("s001")["confinement"]
    assert len(call("history", room.out, "s004").splitlines()) == 1

    on_the_cluster = room.files()
    assert "0 graded now" in room.batch()
    shutil.rmtree(room.out)
    room.batch()
    assert room.files() == on_the_cluster


def test_a_server_sends_its_hand_ins_to_the_cluster(tmp_path, cluster, monkeypatch):
    room = Classroom(tmp_path)
    room.out.mkdir()
    monkeypatch.setenv("DASK_CONFIG", cluster.env["DASK_CONFIG"])
    with serving(room.out, "--course", room.course, "--scheduler", cluster.address) as (_, link):
        ida = Remote(link)
        ida.post("/people", id="ada")
        ida.post("/hand-ins/toy")
        ada = ida.invite_students()["ada"]
        wait_until(lambda: 'href="/my/toy"' in ada.get("/my").text)
        receipt = ada.hand_in(CLASS["s003.py"])
        wait_until(lambda: ada.has_feedback(receipt))
        assert "public checks only" in ada.get(receipt).text
        assert list(cluster.scratch.glob("fairmark-course-*"))
        wait_until(lambda: marks_in(room.out)["ada"].score == 6)
    assert not list(cluster.scratch.glob("fairmark-course-*"))


def test_large_data_goes_to_a_machine_once(tmp_path, cluster):
    room = Classroom(tmp_path, {f"s{n}.py": f"{READING}# {n}" for n in range(4)})
    large_course(room.course)
    run = room.start("--scheduler", cluster.address, env=cluster.env)
    inodes = set()
    while run.poll() is None:
        with suppress(OSError):
            inodes |= {p.stat().st_ino for p in cluster.scratch.glob("fairmark-*/*/*/data/*.bin")}
        time.sleep(0.05)
    assert run.returncode == 0, run.communicate()[0]
    assert set(room.scores().values()) == {"9"}
    assert len(inodes) == 1
    assert not list(cluster.scratch.glob("fairmark-*"))


def test_a_machine_removes_the_data_of_a_run_that_has_gone(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(machine_store, "IDLE_SECONDS", 0.5)
    machine_store.receive("run", [("solutions/toy/test.csv", 0, b"1")], True, True)
    wait_until(lambda: not any(tmp_path.iterdir()), seconds=20)


def remote_reply(room, code, **settings):
    paths = (path for path in room.course.rglob("*") if path.is_file())
    course = {path.relative_to(room.course).as_posix(): path.read_bytes() for path in paths}
    submission = Submission(student="s001", files={"toy.py": code.encode()})
    job = Job(exercise="toy", submission=submission)
    with closing(
        WorkerProcess(encode(WorkerSetup(course=course, exercises=["toy"], **settings)))
    ) as it:
        reply = it.run(encode(job))
        if "idle_seconds" in settings:
            wait_until(lambda: not it.running)
        return reply, list(room.root.glob("fairmark-course-*"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep no warm parent")
@pytest.mark.parametrize(("public_only", "niceness"), [(False, 5), (True, 0)])
def test_a_class_gives_way_and_a_hand_in_does_not(tmp_path, public_only, niceness):
    setup = WorkerSetup(
        course=str(Classroom(tmp_path).course), exercises=["toy"], public_only=public_only
    )
    with closing(WorkerProcess(encode(setup))) as worker:
        worker.run(encode(Job(exercise="toy", submission=Submission(student="s001"))))
        top = psutil.Process(worker._process.pid)
        levels = [process.nice() for process in (top, *top.children())]
    assert levels == [min(os.nice(0) + niceness, 19)] * 2


def test_a_worker_that_joins_later_refuses_another_version_too(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    grader = grader_identity() | {"numpy": "0.1"}
    reply, answers = remote_reply(Classroom(tmp_path), RIGHT, grader=grader)
    assert "where the run has 0.1" in reply.refusal
    assert answers == []


def test_answers_on_a_worker_are_closed_to_students_and_go_when_it_idles(tmp_path, monkeypatch):
    folder = tmp_path / "fairmark-course-0000000000000000"
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("os.urandom", bytes)
    code = f"exec(open({str(folder / 'solutions/toy/reference.py')!r}).read())"
    reply, answers = remote_reply(Classroom(tmp_path), code, idle_seconds=0.5)
    assert (reply.record.result.score, answers) == (0, [])
    assert re.search(b"PermissionError|FileNotFoundError", reply.record.result.to_json())
