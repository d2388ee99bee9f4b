"""A broken side rule costs its share once, and a known mistake is still named beside it."""

import subprocess
import sys

import pytest
from support import grade_source, tasks_of, verdict_on
from toy import CHECK, HEADER, RIGHT, grade_toy, toy_course

from grader import SideRule
from grader.judge.grader import Grader

PUBLIC, MISTAKES = "exercises/toy/test_public.py", "solutions/toy/mistakes.py+"
COLUMN = "def centre(v): return (v - v.mean())[:, None]"
IN_PLACE = "def centre(v):\n    v -= v.mean()\n    return v"


def lost(task):
    return {c.title: round(c.max_score - c.score, 9) for c in task.checks if c.status != "passed"}


def with_check(body, strict=False):
    check = f"@points('centre', 1, strict={strict})\ndef test_own(student):\n    'Own'\n"
    others = "".join(CHECK.format(task=task, worth=1, first=[1.0]) for task in ("total", "mean"))
    header = f"{HEADER}from grader import *\nV = np.array([1.0, 3.0])\n"
    return {PUBLIC: f"{header}{others}{check}    {body}"}


@pytest.mark.parametrize(
    ("code", "titles"),
    [
        (COLUMN, ["The result has no extra axis"]),
        ("def centre(v): return [list(v - v.mean())]", ["The result has no extra axis"]),
        (IN_PLACE, ["The arguments are left unchanged"]),
        (
            f"{IN_PLACE}[:, None]",
            ["The result has no extra axis", "The arguments are left unchanged"],
        ),
    ],
)
def test_each_rule_costs_a_tenth_once(tmp_path, code, titles):
    task = tasks_of(grade_toy(tmp_path, code))["centre"]
    assert lost(task) == dict.fromkeys(titles, 0.3)
    assert task.score == pytest.approx(3 - 0.3 * len(titles))
    assert sum(check.max_score for check in task.checks) == pytest.approx(task.max_score) == 3
    assert task.checks[-1].evidence.call == "centre(np.array([1.0, 2.0]))"


def test_a_task_does_not_pay_for_its_helper(tmp_path):
    tasks = grade_toy(tmp_path, "def total(v): return np.array([sum(v)])").result.tasks
    assert [task.score for task in tasks] == [2.7, 3, 3]


@pytest.mark.parametrize("result", ["v[:, None]", "np.tile(v - v.mean(), (2, 1))", "v.sort()"])
def test_wrong_values_earn_nothing(tmp_path, result):
    assert tasks_of(grade_toy(tmp_path, f"def centre(v): return {result}"))["centre"].score == 0


def test_public_checks_score_the_same_without_the_hidden_ones(tmp_path):
    whole, public = (
        [c for c in tasks_of(record)["centre"].checks if not c.hidden]
        for record in (grade_toy(tmp_path, COLUMN, public_only=only) for only in (False, True))
    )
    assert whole == public


def test_a_rule_that_only_hidden_inputs_break_shows_none_of_them(tmp_path):
    code = "def centre(v): return (v - v.mean())[:, None] if len(v) == 3 else v - v.mean()"
    record = grade_toy(tmp_path, code)
    check = tasks_of(record)["centre"].checks[-1]
    assert (check.hidden, check.max_score, check.evidence) == (True, 0.3, None)
    assert "(3" not in check.message
    assert "-1.5" in record.staff.hidden[check.id].evidence.call


@pytest.mark.parametrize(
    ("changes", "score"),
    [
        (with_check("expect(student.centre(V), V - 2)", strict=True), 1.7),
        (with_check("expect_one_of(student.centre(V), [V - 2, V[:, None] - 2])"), 2.7),
    ],
)
def test_a_check_may_insist_on_a_shape_or_allow_two(tmp_path, changes, score):
    task = tasks_of(grade_toy(tmp_path, COLUMN, changes))["centre"]
    assert task.score == pytest.approx(score)
    assert task.checks[-1].hidden


def test_a_rule_costs_no_more_than_the_checks_that_it_touches(tmp_path):
    changes = with_check(
        "SideRule('Neat', 'Be neat.', 0.9).require(type(student.centre(V)) != list)"
    )
    task = tasks_of(grade_toy(tmp_path, "def centre(v): return list(v - v.mean())", changes))
    assert lost(task["centre"]) == {"Neat": 1}


@pytest.mark.parametrize("arguments", [("", "M."), ("T", "M.", 0), ("T", "M.", 10)])
def test_a_rule_needs_words_and_a_share(arguments):
    with pytest.raises(ValueError, match="SideRule"):
        SideRule(*arguments)


def verified(folder, changes):
    course = toy_course(folder, changes)
    with Grader(course) as grader:
        return verdict_on(grader, "toy", seeds=1)


@pytest.mark.parametrize("strict", [False, True])
def test_verify_finds_a_check_that_is_harsh_unless_it_is_meant_to_be(tmp_path, strict):
    changes = with_check("assert student.centre(V).shape == (2,)", strict)
    warnings = verified(tmp_path, changes).warnings
    assert any("centre that adds an axis of length 1 keeps" in w for w in warnings) != strict


def test_verify_holds_a_declared_near_miss_to_its_share(tmp_path):
    mistake = '@mistake("total", keeps=0.5)\ndef more(v): "M."; return sum(v) + 1'
    (problem,) = verified(tmp_path, {MISTAKES: mistake}).problems
    assert "more is a near miss, but keeps 0%, under 50%" in problem


SECOND = {
    MISTAKES: """
        @mistake("total")
        def first_counts_twice(v):
            "The first value counts twice."
            return sum(v) + v[0]

        @mistake("total")
        def lone_value_lost(v):
            "A lone value is lost."
            return sum(v) * (len(v) > 1)
    """
}


def test_a_mistake_is_named_despite_a_second_fault(tmp_path):
    names = {
        "return [sum(v) + v[0]]": "first-counts-twice",
        "v[0] *= 2; return sum(v)": "first-counts-twice",
        "return -(sum(v) + v[0])": "first-counts-twice",
        "return (sum(v) + v[0]) / 7 + 0 * v[1]": "first-counts-twice",
        "return (sum(v) + v[0]) * (len(v) > 1)": "first-counts-twice",
        "return 2 * sum(v)": "scaled",
        "return [2 * sum(v)]": "scaled",
        "return sum(v) + v[0] * (v[0] != 7)": None,
        "return sum(v) + v[-1]": None,
    }
    with Grader(toy_course(tmp_path, SECOND)) as grader:
        for body, name in names.items():
            task = tasks_of(grade_source(grader, "toy", f"{RIGHT}\ndef total(v): {body}"))["total"]
            assert (task.diagnosis and task.diagnosis.id) == name, body


def test_pytest_reports_a_broken_rule_once(tmp_path):
    toy_course(tmp_path, {"exercises/toy/toy.py": RIGHT + COLUMN})
    command = [sys.executable, "-m", "pytest", "exercises/toy"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "The result has no extra axis" in run.stdout
    assert "1 failed, 2 passed" in run.stdout
