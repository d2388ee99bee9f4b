"""Each costs only its own task, and is told the setting that raises its limit."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support import tasks_of

from grader.judge.grader import Grader
from grader.sandbox.control import cleanup

SPIN = "def spin():\n    while True: pass"
KEPT_OPEN = """
import tempfile
held = [tempfile.TemporaryFile() for _ in range(5)]
for file in held:
    file.write(bytes(2**20))
time.sleep(0.15)
"""
KEPT_MAPPED = """
import ctypes
for _ in range(9):
    with open("f", "w+b", buffering=0) as file:
        file.write(bytes(2**20))
        ctypes.CDLL(None).mmap(None, 4096, 1, 1, file.fileno(), ctypes.c_long(0))
    os.remove("f")
time.sleep(999)
"""
RUNAWAYS = {
    "loop": ("while True: pass", "timeout", "`cpu_seconds`"),
    "sleep": ("time.sleep(999)", "timeout", "`cpu_seconds`"),
    "naps": ("while True: time.sleep(0.001)", "timeout", "`cpu_seconds`"),
    "deadlock": ("threading.Event().wait()", "timeout", "`cpu_seconds`"),
    "loop in C": ("sum(range(10**15))", "timeout", "`cpu_seconds`"),
    "loop in a thread": (
        f"{SPIN}\nthreading.Thread(target=spin).start(); time.sleep(999)",
        "timeout",
        "`cpu_seconds`",
    ),
    "printing": ("while True: print(x)", "timeout", "kept printing"),
    "writing": ("while True: sys.stderr.write('x' * 999)", "timeout", "kept printing"),
    "memory": ("a = []\nwhile True: a.append(bytes(2**22))", "out of memory", "`memory_mb`"),
    "one array": ("import numpy; numpy.ones(10**10)", "out of memory", "`memory_mb`"),
    "a brief peak": ("len(b'x' * 180 * 2**20)", "out of memory", "`memory_mb`"),
    "a crash for lack of memory": (
        "import ctypes; held = b'x' * 100 * 2**20; time.sleep(0.11); ctypes.string_at(0)",
        "out of memory",
        "`memory_mb`",
    ),
    "recursion": ("(f := lambda: f())()", "error", "recursion limit"),
    "exit": ("os._exit(0)", "error", "ended or crashed"),
    "sys.exit": ("sys.exit(0)", "error", "exception"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "error", "ended or crashed"),
    "closed pipe": ("os.closerange(3, 99); time.sleep(999)", "error", "ended or crashed"),
    "threads": ("while True: threading.Timer(99, int).start()", "error", "`threads`"),
    "one file": ("open('f', 'wb').write(bytes(2**23))", "error", "`disk_mb`"),
    "many files": (
        "for n in range(9): open(str(n), 'wb').write(bytes(2**20))\ntime.sleep(0.15)",
        "error",
        "`disk_mb`",
    ),
    "deep folders": (
        "for _ in range(1200): os.mkdir('deeper'); os.chdir('deeper')\ntime.sleep(0.15)",
        "error",
        "`disk_mb`",
    ),
    "large result": ("import numpy; return numpy.zeros(2**20)", "error", "`result_mb`"),
    "circular result": ("a = []; a.append(a); return a", "error", "`result_mb`"),
    "endless result": ("return iter(lambda: 'x' * 99, 0)", "error", "`result_mb`"),
    "callbacks": ("while True: model.predict(x)", "timeout", "`cpu_seconds`"),
    "slow callbacks": ("while True: model.size; time.sleep(0.02)", "timeout", "`cpu_seconds`"),
    "endless callback": ("model.spin()", "timeout", "`cpu_seconds`"),
    "hoarding callback": ("while True: model.grow()", "out of memory", "`memory_mb`"),
    "nested callbacks": ("(f := lambda: model.call(f))()", "error", "pipe"),
}
CONFINED_RUNAWAYS = {
    "processes": ("for _ in range(3): os.fork() or os._exit(0)", "error", "new processes"),
    "shared memory": ("import mmap; mmap.mmap(-1, 2**30)", "out of memory", "`memory_mb`"),
    "deleted files": (KEPT_OPEN, "error", "`disk_mb`"),
    "mapped files": (KEPT_MAPPED, "error", "`disk_mb`"),
}


@pytest.mark.parametrize("name", RUNAWAYS | CONFINED_RUNAWAYS)
def test_a_runaway_costs_only_its_task(name, consult, tiny, request):
    if name in CONFINED_RUNAWAYS:
        request.getfixturevalue("confined")
    body, status, words = (RUNAWAYS | CONFINED_RUNAWAYS)[name]
    check = consult(body)
    assert (check.status, check.score) == (status, 0)
    assert words in check.message
    assert not list(tiny.launcher("tight")._scratch_root.glob("tmp*"))


def test_thousands_of_empty_files_are_too_many(consult):
    check = consult("for n in range(6000): open(str(n), 'w').close()", exercise="roomy")
    assert "`disk_mb`" in check.message


def test_a_looping_task_is_not_run_for_every_check(grade):
    record = grade("def double(x):\n    print('called')\n    while True: pass")
    tasks = tasks_of(record)
    assert {check.status for check in tasks["double"].checks} == {"timeout"}
    were_run = [check.evidence is not None for check in record.staff.hidden.values()]
    assert were_run == [True, True, False]
    assert (tasks["total"].score, tasks["consult"].score) == (2, 1)


def test_memory_that_is_reserved_and_never_used_is_free(consult):
    assert consult("import numpy; numpy.zeros(200 * 2**20, 'u1')[0]").status == "passed"


def test_pandas_reads_a_file_on_one_thread(consult):
    body = "assert getattr(pandas.options.mode, 'max_threads', 1) == 1"
    assert consult(body, "import pandas", exercise="roomy").status == "passed"


def test_much_printing_costs_nothing(consult):
    body = "for n in range(100_000): print(n, x)\nos.write(1, bytes(2**24))"
    assert consult(body, exercise="roomy").status == "passed"


def test_a_callback_is_bounded_outside_the_main_thread(consult):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(consult, "model.spin()").result().status == "timeout"


@pytest.mark.parametrize(
    "statement",
    [
        "while True: pass",
        "time.sleep(999)",
        "os._exit(0)",
        "os.closerange(3, 99)",
        "hoard = bytes(2**30)",
        "open('f', 'wb').write(bytes(2**23))",
        "[open(name, 'wb').truncate(2**20) for name in 'abc']",
        "threading.Thread(target=lambda: all(iter(lambda: 1, 0))).start()",
        "[threading.Timer(99, int).start() for _ in range(99)]",
    ],
)
def test_a_top_level_runaway_costs_no_marks(grade, statement):
    result = grade(f"{statement}\nlater = 1").result
    assert result.full_marks
    assert [note.location.code for note in result.notes] == [statement]


def test_a_demo_that_was_cut_short_is_not_called_endless(grade):
    # A statement that names `sys` might matter to a task, so it is not simply left out.
    result = grade("while sys: pass\nwhile sys.path: pass\nsys and time.sleep(0.3)").result
    assert result.full_marks
    assert ["never ends" in note.message for note in result.notes] == [True, True, False]
    assert "cut short" in result.notes[-1].message


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
@pytest.mark.parametrize(
    "start", ["work()", "t = threading.Thread(target=work); t.start(); t.join()"]
)
def test_waiting_for_a_core_is_not_charged(consult, tiny, start):
    """A rival on the same core stretches 0.12 s of work well past the limit of 0.25 s."""
    core = {min(os.sched_getaffinity(0))}
    work = """
        def work():
            end = time.process_time() + 0.12
            while time.process_time() < end: pass
    """
    rivals = [
        subprocess.Popen([sys.executable, "-S", "-c", "while 1: pass"], start_new_session=True)
        for _ in range(4)
    ]
    try:
        with Grader(tiny.course) as grader:
            for process in (grader.launcher("tight")._helper, *rivals):
                os.sched_setaffinity(process.pid, core)
            assert consult(start, work, grader=grader).status == "passed"
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_a_dead_parent_is_replaced(grade, tiny):
    with Grader(tiny.course) as grader:
        keeper = grader.launcher("tight")._helper
        keeper.kill()
        keeper.wait()
        assert grade("", grader=grader).result.full_marks


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("start", ["fork", "spawn"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_nothing_outlives_the_judge(tiny, tmp_path, start, name):
    (tmp_path / "roomy.py").write_text("def double(x):\n open('begun', 'w')\n while True: pass")
    (temporary := tmp_path / "temporary").mkdir()
    judge = psutil.Popen(
        [sys.executable, "-P", "-m", "grader", "roomy", tmp_path / "roomy.py", "--json"],
        cwd=tiny.course.root,
        env=os.environ | {"TMPDIR": str(temporary), "GRADE_START": start},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not list(temporary.glob("*/*/begun")):
        with pytest.raises(psutil.TimeoutExpired):
            judge.wait(0.02)
    family = judge.children(recursive=True)
    assert len(family) == 2
    judge.send_signal(getattr(signal, name))
    judge.wait(60)
    for _ in range(600):
        if all(map(has_ended, family)):
            break
        psutil.wait_procs(family, 0.05)
    assert all(map(has_ended, family))
    # The judge's own copy of the exercise's public data is not the sandbox's to remove.
    spared = set(temporary.glob("grade-data-*")) if name == "SIGKILL" else set()
    assert set(temporary.iterdir()) == spared


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_clearing_up_follows_no_link_and_reaches_any_depth(tmp_path, monkeypatch):
    (kept := tmp_path / "kept").mkdir()
    (kept / "file").touch()
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.chdir(scratch)
    for _ in range(1100):
        os.mkdir("deeper")
        os.chdir("deeper")
    os.symlink(kept, "link")
    os.mkdir("locked", 0)
    cleanup.remove(scratch)
    assert not scratch.exists()
    assert (kept / "file").exists()
