"""Follow-through, diagnosis, points and faults, on a toy course."""

import textwrap

import numpy as np
import pytest
from support import grade_source, tasks_of
from toy import CHECK, FILES, HEADER, RIGHT, grade_toy, toy_course

from grader.judge.grader import Grader

PUBLIC, HIDDEN = "exercises/toy/test_public.py", "solutions/toy/test_hidden.py"
SETTINGS = "exercises/toy/exercise.toml"
GLOBAL = "global-for-argument"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with Grader(toy_course(tmp_path_factory.mktemp("toy"))) as grader:
        yield lambda code: grade_source(grader, "toy", RIGHT + textwrap.dedent(code))


def scores(record):
    return [task.score for task in record.result.tasks]


def diagnoses(record):
    return [task.diagnosis and task.diagnosis.id for task in record.result.tasks]


@pytest.mark.parametrize(
    "helper",
    [
        "def total(values): return 5.0",
        "def total(values): raise NotImplementedError",
        "del total\ndef total(values): import os; os._exit(1)",
    ],
)
def test_one_bug_costs_one_task(grade, helper):
    record = grade(helper)
    assert scores(record) == [0, 3, 3]
    assert [task.broken_helpers for task in record.result.tasks] == [[], ["total"], ["total"]]
    assert diagnoses(record)[1:] == [None, None]


def test_a_tasks_own_bug_is_named_through_its_broken_helper(grade):
    record = grade("def total(v): return 5.0\ndef mean(v): return -total(v) / len(v)")
    assert scores(record) == [0, 0, 3]
    assert diagnoses(record)[1] == "negated"


def test_a_task_that_makes_up_for_its_helper_keeps_its_marks(grade):
    record = grade("def total(v): return 2 * sum(v)\ndef mean(v): return total(v) / len(v) / 2")
    assert scores(record) == [0, 3, 3]


def test_tasks_cannot_earn_points_by_calling_each_other(grade):
    record = grade("def total(values): return mean(values) * len(values)")
    assert scores(record)[0] == 0


def test_a_served_helper_cannot_be_kept_for_its_own_checks(grade):
    record = grade("""
        kept = []
        def total(values): return kept[0](values)
        def mean(values):
            kept.append(total)
            return total(values) / len(values)
    """)
    assert scores(record)[0] == 0


def test_a_helper_that_only_a_hidden_check_catches_still_costs_one_task(grade):
    record = grade("def total(v): return np.abs(v).sum()")
    assert scores(record) == [1, 3, 3]
    assert diagnoses(record) == ["drops-sign", None, None]


def test_without_follow_through_the_root_is_still_named(tmp_path):
    changes = {"course.toml": "[rules]\nfollow_through = false"}
    record = grade_toy(tmp_path, "def total(values): return 5.0", changes)
    assert scores(record) == [0, 0, 0]
    assert diagnoses(record) == [None, "broken-helper", "broken-helper"]


def test_a_helper_must_come_first(tmp_path):
    settings = 'title = "Toy"\n[tasks.total]\npoints = 3\nuses = ["mean"]\n[tasks.mean]\npoints = 3'
    with pytest.raises(Exception, match=r"exercise.toml:4: total uses mean"):
        grade_toy(tmp_path, changes={SETTINGS: settings})


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("def mean(v): return np.percentile(v, 50)", "median"),
        ("def mean(v): return np.median(v) + 0 * v[1]", "median"),
        ("def mean(v): return 100 * np.mean(v)", "scaled"),
        ("def mean(v): print(np.mean(v))", "missing-return"),
        ("def mean(v): return [np.mean(v)]", "wrong-shape"),
        ("def mean(v): return np.float(np.mean(v))", "removed-call"),
        ("def mean(v): return sum(v[i] for i in xrange(len(v))) / len(v)", "removed-call"),
        ("data = [1, 2, 3]\ndef mean(v): return sum(v) / len(data)\nmean(data)", GLOBAL),
        ("def mean(v): return np.mean(d)\nif __name__ == '__main__': d = [1]; mean(d)", GLOBAL),
        ("def mean(v):\n    v /= len(v)\n    return v.sum()", "changes-argument"),
        ("def mean(v): return np.mean(v) + v[0] ** 2", None),
        ("def mean(v): return float(np.asarray(v) / 2)", "array-for-number"),
        ("def mean(v): np.zeros(1)[0] = np.ones((1, 2))", "array-for-number"),
        ("def mean(v): return None", None),
        ("def mean(v): return v.no_such_method()", None),
        ("offset = np.log(2)\ndef mean(v): return np.mean(v) + offset", None),
    ],
)
def test_mistakes_are_named_or_left_alone(grade, code, named):
    task = tasks_of(grade(code))["mean"]
    assert task.score < 3
    assert (task.diagnosis and task.diagnosis.id) == named


def test_the_same_unexplained_outputs_share_a_digest(grade):
    one = grade("def mean(v): return max(v)").staff.behaviours
    assert one == grade("def mean(v): return np.sort(v)[-1]").staff.behaviours
    assert one != grade("def mean(v): return min(v)").staff.behaviours


def test_the_counterexample_is_the_smallest_and_can_be_pasted(grade):
    evidence = tasks_of(grade("def mean(v): return max(v)"))["mean"].checks[0].evidence
    assert (evidence.expected, evidence.actual) == ("1.5", "2.0")
    assert eval(evidence.call, {"np": np, "mean": max}) == 2


def test_an_exception_shows_the_students_lines_alone(grade):
    record = grade("def inner(v):\n    return np.reshape(v, 7)\ndef mean(v):\n    return inner(v)")
    evidence = tasks_of(record)["mean"].checks[0].evidence
    assert [line.code for line in evidence.trace] == ["return inner(v)", "return np.reshape(v, 7)"]
    assert evidence.error.startswith("ValueError: cannot reshape")


def test_a_hidden_check_says_only_what_staff_wrote(grade):
    record = grade("def mean(v):\n    print(v)\n    return np.median(v)")
    check = tasks_of(record)["mean"].checks[1]
    assert (check.message, check.evidence) == ("Advice on mean.", None)
    assert "-1.5" in record.staff.hidden[check.id].evidence.call


def test_memorised_public_answers_earn_nothing(grade):
    table = {}
    for _ in range(2):
        code = f"def total(v): return {table!r}[tuple(v)]"
        check = tasks_of(grade(code))["total"].checks[0]
        values = eval(check.evidence.call, {"np": np, "total": np.ndarray.tolist})
        table[tuple(values)] = sum(values)
    check = tasks_of(grade(f"def total(v): return {table!r}[tuple(v)]"))["total"].checks[0]
    assert check.score == 0
    assert "published inputs" in check.message


def test_uninitialised_memory_never_passes_by_luck(grade):
    record = grade("def total(v):\n    a = np.empty(1000)\n    a[500] += sum(v)\n    return a[500]")
    assert scores(record)[0] == 0


def one_task(points, body):
    return {
        SETTINGS: f'title = "Toy"\n[tasks.total]\npoints = {points}',
        PUBLIC: HEADER + textwrap.dedent(body),
        HIDDEN: "",
        "exercises/toy/probes.py": "",
        "solutions/toy/mistakes.py": "",
    }


@pytest.mark.parametrize(("points", "cases", "passing", "score"), [(1, 10, 3, 0.3), (2, 3, 3, 2)])
def test_points_split_over_cases_add_up_exactly(tmp_path, points, cases, passing, score):
    body = f"""
        @points("total", {points})
        @pytest.mark.parametrize("n", range({cases}))
        def test_n(student, n):
            "One number"
            assert student.total([n]) == n
    """
    code = f"def total(v): return v[0] if v[0] < {passing} else -1"
    result = grade_toy(tmp_path, code, one_task(points, body)).result
    assert (result.score, result.max_score, len(result.tasks[0].checks)) == (score, points, cases)


def test_a_failing_check_without_points_is_still_shown(tmp_path):
    body = '@points("total", 0)\ndef test_a(student):\n    "A"\n    assert student.total([7]) == 7'
    result = grade_toy(tmp_path, "def total(v): return 127", one_task(0, body)).result
    assert (result.score, result.full_marks) == (0, False)
    assert "student.total([7]) == 7" in result.tasks[0].checks[0].message


@pytest.mark.parametrize(
    ("share", "score"),
    [("0.85", 0.85), ("0", 0), ("None", None), ("np.nan", None), ("-1", None), ("2", None)],
)
def test_partial_credit_is_exact_or_a_loud_fault(tmp_path, share, score):
    body = f"""
        @points("total", 1)
        def test_a(student):
            "A"
            partial_credit(1 if student.total([1]) == 1 else {share}, "Nearly.")
    """
    record = grade_toy(tmp_path, "def total(v): return 0", one_task(1, body))
    assert record.result.score == score
    assert score is not None or "test_public.py:" in record.staff.fault


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({HIDDEN: "\nimport no_such_module"}, "test_hidden.py:2: ModuleNotFoundError"),
        ({PUBLIC: "def test_a(:"}, "test_public.py:1: SyntaxError"),
        ({PUBLIC: "", HIDDEN: ""}, "no checks were found"),
        ({HIDDEN: ""}, "exercise.toml:3: total is worth 3 points, but its checks add up to 1"),
        ({PUBLIC: "def test_a(): pass"}, "test_public.py:1: test_a needs @points"),
        ({"solutions/toy/reference.py": "1 / 0"}, "reference.py:1: ZeroDivisionError"),
        ({f"{PUBLIC}+": "@pytest.fixture(autouse=True)\ndef a(): 1 / 0"}, "ZeroDivisionError"),
        (
            {f"{PUBLIC}+": '@points("total", 0)\nasync def test_a(student): "A"'},
            "The reference itself fails",
        ),
        (
            {
                f"{PUBLIC}+": 'class Later: __await__ = print\n@points("total", 0)\n'
                'def test_a(student): "A"; return Later()'
            },
            "The reference itself fails",
        ),
        ({f"{PUBLIC}+": "pytestmark = pytest.mark.skip"}, "The reference itself fails"),
    ],
)
def test_a_broken_course_is_a_grader_fault_and_never_a_zero(tmp_path, changes, cause):
    record = grade_toy(tmp_path, changes=changes)
    assert (record.result.status, record.result.score) == ("grader fault", None)
    assert cause in record.staff.fault
    assert cause not in record.result.message


def test_an_edited_check_takes_effect_at_once(tmp_path):
    body = """
        @points("total", 1)
        def test_a(student):
            "A"
            expect(student.total([1]), 1.0, atol=1e-{})
    """
    code = "def total(v): return 1.001"
    assert grade_toy(tmp_path, code, one_task(1, body.format(6))).result.score == 0
    assert grade_toy(tmp_path, code, one_task(1, body.format(2))).result.score == 1


def test_a_public_only_score_says_so(tmp_path):
    result = grade_toy(tmp_path, "def total(v): return np.abs(v).sum()", public_only=True).result
    assert (result.score, result.max_score, result.public_only) == (3, 3, True)
    assert result.hidden_points == 6


def test_staff_can_paste_a_long_hidden_input(tmp_path):
    hidden = HEADER + CHECK.format(task="total", worth=2, first="np.arange(-900.0, 900)")
    changes = {f"{HIDDEN}+": hidden.replace("test_total", "test_long")}
    changes[SETTINGS] = FILES[SETTINGS].replace("points = 3", "points = 5", 1)
    record = grade_toy(tmp_path, "def total(v): return np.abs(v).sum()", changes)
    assert (
        eval(record.staff.hidden["hidden/test_long"].evidence.call, {"np": np, "total": len})
        == 1800
    )


def test_hidden_inputs_come_from_the_courses_seed(tmp_path):
    def hidden_call(seed):
        code = "def total(v): return sum(v) if len(v) < 4 else 0"
        record = grade_toy(tmp_path / seed, code, {"solutions/seed.txt": seed})
        public = tasks_of(record)["total"].checks[0].evidence.call
        return public, record.staff.hidden["hidden/test_total"].evidence.call

    one, other = hidden_call("one"), hidden_call("other")
    assert one[0] == other[0]
    assert one[1] != other[1]


def test_the_reference_has_the_data_files_but_cannot_write_beside_them(tmp_path, capsys):
    reading = """
        from weights import WEIGHT
        print("loading")
        open("answer.txt", "w").close()
        def total(values):
            return WEIGHT * float(open("data/unit.txt").read()) * float(np.sum(values))
    """
    changes = {
        "exercises/toy/weights.py": "WEIGHT = 2",
        "exercises/toy/data/unit.txt": "0.5",
        "solutions/toy/reference.py+": reading,
    }
    assert grade_toy(tmp_path, reading, changes).result.score == 9
    assert not list(tmp_path.rglob("answer.txt"))
    assert capsys.readouterr().out == ""


def test_hundreds_of_cases_are_numbered_in_order_and_generated_once(tmp_path):
    check = """
        generated = []

        def pytest_generate_tests(metafunc):
            if "n" in metafunc.fixturenames:
                generated.append(1)
                metafunc.parametrize("n", range(300))

        @points("total", 0)
        def test_many(student, n):
            "Many"
            assert generated == [1] and student.total([n]) == n
    """
    result = grade_toy(tmp_path, changes={"exercises/toy/test_public.py+": check}).result
    ids = [check.id for check in result.tasks[0].checks if "many" in check.id]
    assert result.full_marks and ids == [f"public/test_many/{n}" for n in range(1, 301)]
