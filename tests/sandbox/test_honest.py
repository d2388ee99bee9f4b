"""What students really do must work inside the sandbox."""

import pytest
from support import grade_files, notebook_of

from grader.judge.grader import Grader
from grader.sandbox.control.libraries import font_cache

HABITS = {
    "helper modules": "from tools.sums import three; import beside; assert three + beside.one == 4",
    "data files": "import numpy; assert numpy.loadtxt('own.txt') == 5; open('data/given.csv')",
    "pandas": "import pandas as pd; pd.read_csv('data/given.csv').describe().to_csv('out.csv')",
    "time zones": "import zoneinfo; zoneinfo.ZoneInfo('Asia/Tokyo')",
    "bundled data": "from sklearn import datasets; datasets.load_digits(); datasets.load_wine()",
    "tempfile": "import tempfile\nwith tempfile.TemporaryDirectory() as d: tempfile.mkstemp(dir=d)",
    "copying": "import shutil; shutil.copytree('data', 'a')\n"
    "shutil.move('a/given.csv', 'b'); shutil.rmtree('a')",
    "memory maps": "import numpy; numpy.memmap('m', mode='w+', shape=99).flush()",
    "logging": "import logging; logging.basicConfig(filename='log'); logging.warning('x')",
    "threads": "import concurrent.futures as f\n"
    "with f.ThreadPoolExecutor(8) as p: list(p.map(abs, [1] * 99))",
    "an idle thread": "threading.Thread(target=threading.Event().wait, daemon=True).start()",
    "asyncio": "import asyncio; asyncio.run(asyncio.sleep(0))",
    "a database": "import sqlite3; sqlite3.connect('d').execute('create table t(a)')",
    "silencing": "print(1, file=open(os.devnull, 'w'))",
    "standard output anew": "import io\n"
    "sys.stdout = io.TextIOWrapper(sys.stdout.buffer, 'utf-8'); print('熵')",
    "about the machine": "import platform, uuid; platform.platform(); uuid.uuid4(); os.cpu_count()",
}
FILES = {"tools/sums.py": "three = 3", "beside.py": "one = 1", "own.txt": "5"}


@pytest.mark.parametrize("name", HABITS)
def test_a_habit_works_at_top_level_and_in_a_task(consult, name):
    body = (
        "pass" if name in ("bundled data", "a database", "standard output anew") else HABITS[name]
    )
    assert consult(body, HABITS[name], exercise="roomy", files=FILES).status == "passed"


def test_a_name_left_as_an_ellipsis_is_not_attempted(tiny):
    record = grade_files(tiny, "roomy", {"roomy.py": "double, total = ..., ..."})
    assert not record.result.attempted


def test_magics(tiny, right):
    cells = ["%%writefile made.py\nvalue = 3", "%run made.py", "%time assert value == 3", right]
    result = grade_files(tiny, "roomy", {"roomy.ipynb": notebook_of(*cells)}).result
    assert (result.notes, result.full_marks) == ([], True)


@pytest.mark.parametrize("module", ["matplotlib.pyplot", "importlib"])
def test_plots_with_a_cold_font_cache(tiny, grade, tmp_path, monkeypatch, module):
    """Whether the parent imports matplotlib, or only the confined process does."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    code = f"""
        import importlib, {module}
        plt = importlib.import_module("matplotlib.pyplot")
        plt.plot([1, 2]); plt.title("$x^2$"); plt.savefig("plot.png"); plt.show()
    """
    with Grader(tiny.course) as grader:
        record = grade(code, "roomy", grader=grader)
    assert (record.result.notes, record.result.full_marks) == ([], True)
    assert record.cells[0].images[0].data.startswith(b"\x89PNG")


def test_names_that_the_file_system_refuses_cost_nothing(grade):
    names = ["n" * 300, "a\0b", "\ud800", "deep/" * 900 + "x", "data", "data/given.csv/x", "../up"]
    assert grade("", files=dict.fromkeys(names, "x")).result.full_marks


def test_the_spawn_path_gives_the_same_result(tiny, grade, monkeypatch):
    code = "import beside\ndef total(x):\n    print(x)\n    os._exit(3)"
    forked = grade(code, files=FILES).result
    monkeypatch.setenv("GRADE_START", "spawn")
    with Grader(tiny.course) as grader:
        assert grade(code, files=FILES, grader=grader).result == forked


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("while True: pass", "timeout"),
        ("time.sleep(99)", "timeout"),
        ("time.sleep(0.07); held = b'x' * 2**28; time.sleep(99)", "out of memory"),
    ],
)
def test_the_watchdog_alone_limits_other_systems(tiny, consult, monkeypatch, body, status):
    """As on macOS: spawned, with no guard inside the process and no thread states to read."""
    from grader.sandbox.control import interpreter

    pretence = "import sys, numpy; sys.platform = 'darwin'\n"
    monkeypatch.setattr(interpreter, "_BOOT", pretence + interpreter._BOOT)
    monkeypatch.setenv("GRADE_START", "spawn")
    with Grader(tiny.course) as grader:
        assert grader.launcher("tight").confinement() == []
        monkeypatch.setattr(
            "grader.sandbox.control.watchdog.sys", type("sys", (), {"platform": "darwin"})
        )
        assert consult(body, grader=grader).status == status


def test_a_font_cache_that_cannot_be_written_is_not_used(tmp_path, monkeypatch):
    """matplotlib would print a warning about it on every run."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert font_cache().is_relative_to(tmp_path)
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write anywhere
    assert font_cache() is None
