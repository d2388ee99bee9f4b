"""A class of the toy exercise, and the commands that staff run on it."""

import csv
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
from click.testing import CliRunner
from support import write_files
from toy import RIGHT, toy_course

from grader.cli.root import grade
from grader.errors import GradeError

MEDIAN = f"""{RIGHT}
def mean(values):
    return float(np.median(values))

def centre(values):
    return np.asarray(values) - np.mean(values)
"""
CUBES = RIGHT + "\ndef centre(values):\n    return np.asarray(values) ** 3 + 0.123\n"
COPIED = f"""{RIGHT}
def centre(values):
    pending, done, carry = list(values)[::-1], [], 0.0
    middle = sum(sorted(pending, key=abs, reverse=True)) / max(1, len(pending))
    while pending:
        try:
            carry = pending.pop() - middle
        except IndexError as error:
            raise ValueError("empty") from error
        done += [carry] if carry == carry else [None]
    assert len(done) == len(values) and not pending, "lost a value"
    return np.array([item for _, item in enumerate(done)], dtype=float)
"""
CLASS = {"s001.py": RIGHT, "s002.py": MEDIAN, "s003.py": CUBES}
SCORES = {"s001": "9", "s002": "6", "s003": "6"}
DIE_ALWAYS, DIE_ONCE, WAIT = 1, 2, 3


class Classroom:
    """`course/`, `class/` and `out/` in one folder."""

    def __init__(self, root, files=None, changes=None):
        self.root, self.source, self.out = root, root / "class", root / "out"
        self.course = toy_course(root / "course", changes).root
        write_files(self.source, CLASS if files is None else files)

    def arguments(self, *options, exercises=("toy",)):
        places = (self.source, "--out", self.out, "--course", self.course)
        jobs = () if {"--jobs", "--scheduler"} & set(options) else ("--jobs", 1)
        return [str(part) for part in ("batch", *exercises, *places, *jobs, *options)]

    def batch(self, *options, expect=0, **exercises):
        return call(*self.arguments(*options, **exercises), expect=expect)

    def start(self, *options, env=None, **settings):
        """The real command, in a process of its own."""
        command = [sys.executable, "-P", "-m", "grader", *self.arguments(*options)]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, env=os.environ | (env or {}), **streams | settings)

    def download(self, files, *options, **how):
        """Grades a download that holds these files alone."""
        shutil.rmtree(self.source)
        write_files(self.source, files)
        return self.batch(*options, **how)

    def regrade(self, *options, expect=0):
        return call("regrade", self.out, "--jobs", 1, *options, expect=expect)

    def table(self, text, name="table.csv"):
        (self.root / name).write_text(text, encoding="utf-8")
        return self.root / name

    def export(self, text, *options, expect=0):
        """What it prints, and the last cell of each row below the header, by the row's first."""
        said = call("export", self.out, self.table(text), *options, expect=expect)
        _, *rows = csv.reader((self.out / "upload/table.csv").read_text("utf-8").splitlines())
        return said, {row[0].strip(): row[-1] for row in rows}

    def decide(self, kind, *arguments, expect=0):
        return call("decide", kind, self.out, *arguments, expect=expect)

    def rows(self, folder=""):
        with (self.out / folder / "grades.csv").open(encoding="utf-8-sig", newline="") as table:
            return {row["student"]: row for row in csv.DictReader(table)}

    def scores(self, folder=""):
        return {student: row["score"] for student, row in self.rows(folder).items()}

    def result(self, student):
        return json.loads((self.out / "results" / f"{student}.json").read_bytes())

    def page(self, student, folder="feedback"):
        return (self.out / folder / f"{student}.html").read_text(encoding="utf-8")

    def files(self):
        paths = (p for p in self.out.rglob("*") if p.is_file() and "gradebook." not in p.name)
        return {path.relative_to(self.out).as_posix(): path.read_bytes() for path in paths}

    def finished(self):
        return len(list(self.out.glob("results/*.json")))


def call(*arguments, expect=0):
    """What a command prints, run in this process for speed."""
    run = CliRunner().invoke(grade, list(map(str, arguments)), standalone_mode=False)
    if run.exception and not isinstance(run.exception, GradeError):
        raise run.exception
    output = run.output + str(run.exception or "")
    assert (run.exception.exit_code if run.exception else run.return_value or 0) == expect, output
    return output


def timed(student, day, files):
    """An attempt as Blackboard names it, at noon on a day of October 2026."""
    files = {"toy.py": files} if isinstance(files, str) else files
    return {f"Toy_{student}_attempt_2026-10-{day:02}-12-00-00_{n}": c for n, c in files.items()}


def wait_until(condition, run=None, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert run is None or run.poll() is None, run.stdout.read()
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def cued(cue):
    """A right answer that makes the check in `stage` act."""
    return (
        RIGHT + f"\n_total = total\ndef total(v):\n    return {cue} if v[0] == 777 else _total(v)\n"
    )


def stage(folder):
    """A check that, on cue, does harm to its own process or waits for the file `go`."""
    check = f'''
        import os, pathlib, time

        @points("total", 0)
        def test_stage(student):
            """On cue"""
            cue, folder = student.total(np.array([777.0])), pathlib.Path({str(folder)!r})
            if cue == DIE_ALWAYS or (cue == DIE_ONCE and not (folder / "died").exists()):
                (folder / "died").touch()
                os.kill(os.getpid(), 9)
            while cue == WAIT and not (folder / "go").exists():
                (folder / f"waiting-{{os.getppid()}}").touch()
                time.sleep(0.02)

        DIE_ALWAYS, DIE_ONCE, WAIT = {DIE_ALWAYS}, {DIE_ONCE}, {WAIT}
    '''
    return {"solutions/toy/test_hidden.py+": check}
