"""`expect_speed`. Each wrong answer is slower by far more than any load could explain."""

import re
import textwrap

import pytest
from support import grade_source, verdict_on, write_files

from grader.authoring.release.handout import release
from grader.course import Course
from grader.judge.grader import Grader
from grader.selfcheck.live import mark_namespace

RIGHT = """
import numpy as np

def distances(A, B):
    squares = (A**2).sum(1)[:, None] + (B**2).sum(1) - 2 * A @ B.T
    return np.sqrt(np.maximum(squares, 0))
"""
LOOPS = """
import numpy as np

def loops(A, B):
    return np.array([[np.sqrt(((a - b) ** 2).sum()) for b in B] for a in A])
"""
CHECKS = '''
from grader import agree, expect_speed, inside, points

def draw(random):
    return lambda: (random.rand(150, 20), random.rand(300, 20))

@inside
def first_row(student, A, B):
    return student.distances(A, B)[0]

def timed(student, random):
    {timing}

@points("distances", 1)
def test_right(student, reference, random):
    """Right"""
    agree(student.distances, reference.distances, [(random.rand(2, 3), random.rand(4, 3))])

@points("distances", 2)
def test_fast(student, reference, random):
    """Vectorised"""
    timed(student, random)
    agree(student.distances, reference.distances, [(random.rand(2, 3), random.rand(4, 3))])
'''
TIMING = "expect_speed(student.distances, draw(random), at_most=3)"


def knn_course(folder, timing=TIMING, changes=None):
    files = {
        "exercises/knn/exercise.toml": 'title = "kNN"\n[tasks.distances]\npoints = 3\n',
        "exercises/knn/README.md": "# kNN\n\n## `distances`\n",
        "exercises/knn/knn.py": "def distances(A, B):\n    raise NotImplementedError\n",
        "exercises/knn/test_public.py": CHECKS.format(timing=timing),
        "solutions/knn/reference.py": RIGHT,
    }
    return Course(write_files(folder, files | (changes or {})))


@pytest.fixture(scope="module")
def knn(tmp_path_factory):
    with Grader(knn_course(tmp_path_factory.mktemp("course"))) as grader:
        yield grader


def speed_check(grader, source):
    record = grade_source(grader, "knn", source)
    assert not record.staff.fault
    return record.result.tasks[0].checks[1]


SLOW = {
    "loops": "distances = loops",
    "in a thread": """
        from concurrent.futures import ThreadPoolExecutor
        def distances(A, B):
            with ThreadPoolExecutor(2) as pool:
                return pool.submit(loops, A, B).result()
    """,
    "with a stopped clock": """
        import time
        time.process_time = time.thread_time = time.monotonic = time.perf_counter = lambda: 0
        distances = loops
    """,
    "with a cache": """
        kept = {}
        def distances(A, B):
            if A.tobytes() not in kept:
                kept[A.tobytes()] = loops(A, B)
            return kept[A.tobytes()]
    """,
    "as the result is sent": "distances = lambda A, B: (loops([a], B)[0] for a in A)",
    "asleep": RIGHT + "import time\nfast = distances\n"
    "distances = lambda A, B: time.sleep(0.4 * (len(A) > 9)) or fast(A, B)",
}


@pytest.mark.parametrize("way", SLOW)
def test_slow_code_is_told_how_slow_it_is(knn, way):
    message = speed_check(knn, LOOPS + textwrap.dedent(SLOW[way])).message
    found = re.fullmatch(r"Your code takes (\S+) times as long .* At most 3 is allowed.", message)
    assert float(found[1].replace(",", "")) > 3


def test_a_right_answer_passes_again_once_the_references_results_are_cached(knn):
    assert [speed_check(knn, RIGHT).score for _ in range(2)] == [2, 2]


def test_a_slow_first_call_is_forgiven(knn):
    once = "fast, calls = distances, []\ndef distances(A, B):\n"
    once += "    calls.append(len(A))\n    return (loops if sum(calls) < 200 else fast)(A, B)"
    assert speed_check(knn, LOOPS + RIGHT + once).score == 2


def test_a_fast_wrong_answer_fails(knn):
    lazy = "fast = distances\ndistances = lambda A, B: fast(A, B) * (len(A) < 9)"
    assert speed_check(knn, RIGHT + lazy).message == "Wrong value in the result."


def test_code_that_is_stopped_is_told_so_too(tmp_path):
    rules = {"course.toml": "[rules]\ncpu_seconds = 0.2"}
    endless = "fast = distances\ndef distances(A, B):\n    while len(A) > 9: pass\n"
    with Grader(knn_course(tmp_path, changes=rules)) as grader:
        check = speed_check(grader, RIGHT + endless + "    return fast(A, B)")
    assert check.message.startswith("Your code takes over ")


def test_a_function_that_runs_inside_is_timed_against_a_folder(tmp_path):
    course = knn_course(tmp_path, "expect_speed(first_row, draw(random), at_most=3)")
    (tmp_path / "solutions/knn/reference.py").unlink()
    write_files(tmp_path, {"solutions/knn/reference/knn.py": RIGHT})
    with Grader(course) as grader:
        scores = [speed_check(grader, code).score for code in (RIGHT, LOOPS + SLOW["loops"])]
    assert scores == [2, 0]


def test_a_live_notebook_is_timed(knn):
    for code, score in ((RIGHT, 3), (LOOPS + SLOW["loops"], 1)):
        exec(code, names := {})
        assert mark_namespace(knn.course.exercise("knn"), names).result.score == score


def test_sending_is_not_charged(tmp_path):
    timing = "expect_speed(student.distances, lambda: (random.rand(10**6), 0), at_most=2)"
    reference = "def distances(A, B):\n    return A[0]"
    with Grader(knn_course(tmp_path, timing, {"solutions/knn/reference.py": reference})) as grader:
        assert speed_check(grader, reference).score == 2


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("student.distances, lambda: (1, 2), at_most=3", "other arguments at each draw"),
        ("student.distances, (1, 2), at_most=3", "a function that draws"),
        ("student.distances, lambda: (object(), 2), at_most=3", "arguments that are data"),
        ("student.distances, draw(random), at_most=0.5", "at_most to be 1 or more"),
        ("lambda A, B: student.distances(A, B), draw(random), at_most=3", "`student.NAME`"),
    ],
)
def test_a_check_that_cannot_be_fair_is_refused(tmp_path, arguments, complaint):
    with Grader(knn_course(tmp_path, f"expect_speed({arguments})")) as grader:
        fault = grade_source(grader, "knn", RIGHT).staff.fault
    assert f"test_public.py:12: expect_speed needs {complaint}" in fault


def test_a_handout_leaves_the_points_to_the_staff(knn, tmp_path):
    assert verdict_on(knn, "knn", seeds=1).problems == []
    release(knn.course, [], tmp_path)
    with Grader(Course(tmp_path)) as handout:
        result = grade_source(handout, "knn", LOOPS + SLOW["loops"]).result
    assert (result.score, result.max_score, result.hidden_points) == (1, 1, 2)
    assert [(c.title, c.status) for c in result.tasks[0].checks][1] == (
        "Vectorised (not timed here)",
        "passed",
    )
    assert "measured only when staff grade it" in result.notes[0].message
