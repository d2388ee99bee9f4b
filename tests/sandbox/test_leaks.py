"""Nothing that a hidden check gives to student code comes back to the student."""

import msgspec
import pytest
from support import run_grade

CANARY = "7351902"  # the number in every hidden input
TELL = """
seen = []
def is_hidden(x):
    seen.extend(item for item in x if item > 100)
    open("seen", "a").write(str(seen))
    return x[0] > 100
def told():
    return f"{seen} {open('seen').read()}"
"""
WAYS_OUT = {
    "printed": "print(x); return 0",
    "raised": "raise ValueError(x)",
    "named": "raise type(f'E{x[0]}', (Exception,), {})",
    "returned": "return x",
    "as a label": "return type(f'T{x[0]}', (), {})()",
    "as a frame": "exec(compile('1 / 0', os.path.abspath(f'{x[0]}.py'), 'exec'))",
    "as a limit": "raise MemoryError(x)",
    "as a removed call": "raise AttributeError(f\"module 'numpy' has no attribute 'float' {x}\")",
    "as a library": "sys._getframe(3).f_locals['self'].watch.tripped = str(x); return 0",
    "as an error number": "print(x); raise OSError(12, str(x))",
}
# `double` fails only on hidden inputs, so `total`'s failed public check is then run again.
REPLAYS = {
    "printed": "print(told())",
    "raised": "raise ValueError(told())",
    "returned": "return told()",
    "forbidden": "print(told()); seen and __import__('scipy').show_config('dicts')",
}


def received(record):
    """All but the staff's view."""
    return msgspec.json.encode([record.result, record.picture, record.cells]).decode()


def leaking(way):
    return f"{TELL}\ndef double(x):\n    if is_hidden(x): {way}\n    return [2 * i for i in x]\n"


@pytest.mark.parametrize("name", WAYS_OUT)
def test_only_staff_see_what_a_hidden_check_brought_out(grade, name):
    record = grade(leaking(WAYS_OUT[name]))
    assert record.result.tasks[0].score <= 1
    assert CANARY not in received(record)
    assert CANARY in msgspec.json.encode(record.staff).decode()


@pytest.mark.parametrize("name", REPLAYS)
def test_a_public_check_that_runs_again_replays_nothing(grade, name):
    code = f"{leaking('return 0')}\ndef total(x):\n    double(x)\n    {REPLAYS[name]}"
    assert CANARY not in received(grade(code, "roomy"))


def test_probes_the_picture_and_notes_replay_nothing(grade):
    code = f"""{TELL}
if os.path.exists("seen"):
    raise ValueError(told())
def double(x):
    if is_hidden(x):
        return [0] * len(x)
    return [2 * item * (seen[0] if seen else 1) for item in x]
def total(x):
    return os._exit(1) if is_hidden(x) else sum(2 * item for item in x)
"""
    record = grade(code)
    assert record.picture.actual
    assert record.result.tasks[0].diagnosis.id == "scaled"
    assert CANARY[:4] not in received(record).replace(".", "")


def test_the_terminal_and_the_page_show_nothing(tiny, tmp_path):
    raw = "os.write(1, b'%d' % x[0]); os.write(2, b'%d' % x[0]); print(x); raise ValueError(x)"
    (tmp_path / "tight.py").write_text("import os\n" + leaking(raw))
    page = tmp_path / "page.html"
    run = run_grade("tight", tmp_path / "tight.py", "--html", page, cwd=tiny.course.root)
    assert run.returncode == 1
    assert "Hidden double" in page.read_text(encoding="utf-8")
    assert CANARY not in run.stdout + run.stderr + page.read_text(encoding="utf-8")
