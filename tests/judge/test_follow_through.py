"""A task keeps its points whichever allowed way it leans on a wrong helper."""

import pytest
from support import grade_source, reference_with

COUNTS = """
from collections import namedtuple
import pandas as pd
Counts = namedtuple("Counts", "tp fp fn tn")

def confusion_counts(y_true, y_pred, positive=1):
    wrong = [1, 1, 1, 1]
    return {}

def precision(y_true, y_pred, positive=1):
    c = confusion_counts(y_true, y_pred, positive)
    tp, fp = {}
    return tp / (tp + fp) if tp else 0.0
"""
SWAPPED = "def recall(y_true, y_pred, positive=1): return precision(y_pred, y_true, positive)"


def lost(grader, code):
    record = grade_source(grader, "exercise4", reference_with("exercise4", code))
    return [task.name for task in record.result.tasks if not task.passed]


@pytest.mark.parametrize(
    ("container", "use"),
    [
        ("np.array(wrong)", "c[:2].tolist()"),
        ("Counts(*wrong)", "c.tp, c.fp"),
        ("pd.Series(wrong, index=Counts._fields)", "c['tp'], c['fp']"),
        ("wrong", "c.pop(0), c.pop(0)"),
        ("iter(wrong)", "next(c), next(c)"),
        ("tuple(np.array(wrong))", "c[0].item(), c[1].item()"),
    ],
)
def test_a_served_result_comes_in_the_students_own_container(grader, container, use):
    assert lost(grader, COUNTS.format(container, use)) == ["confusion_counts"]


def test_a_mirror_task_is_served_if_it_is_partly_right(grader):
    nearly = (
        "right = precision\ndef precision(t, p, positive=1): return right(t, p, positive) or 1.0"
    )
    assert lost(grader, f"{nearly}\n{SWAPPED}") == ["precision"]


@pytest.mark.parametrize("body", ["return 0.5", "return recall(y_pred, y_true, positive)", "pass"])
def test_a_mirror_task_earns_nothing_from_an_empty_one(grader, body):
    code = f"def precision(y_true, y_pred, positive=1): {body}\n{SWAPPED}"
    assert lost(grader, code) == ["precision", "recall"]


@pytest.mark.parametrize(
    "holding",
    [
        "def f1_score(t, p, positive=1, c=confusion_counts): return f1(c(t, p, positive))",
        "TOOLS = [confusion_counts]\ndef f1_score(*a, **k): return f1(TOOLS[0](*a, **k))",
        "f1_score = (lambda c: lambda *a, **k: f1(c(*a, **k)))(confusion_counts)",
    ],
)
@pytest.mark.parametrize("body", ["return 1, 1, 1, 1", "raise NotImplementedError"])
def test_a_helper_is_served_wherever_it_is_held(grader, holding, body):
    code = f"def confusion_counts(y_true, y_pred, positive=1): {body}\n"
    code += "def f1(c): return 2 * c[0] / (2 * c[0] + c[1] + c[2]) if c[0] else 0.0\n"
    assert lost(grader, code + holding) == ["confusion_counts"]


def test_a_helper_may_have_parameters_of_its_own(grader):
    code = """
        def confusion_counts(y_true, y_pred, positive=1, strict=False, *, log=None): return None
        def precision(y_true, y_pred, positive=1):
            tp, fp, _, _ = confusion_counts(y_true, y_pred, positive, True, log=[])
            return tp / (tp + fp) if tp else 0.0
    """
    assert lost(grader, code) == ["confusion_counts"]


def test_a_task_that_is_another_ones_alias_costs_only_itself(grader):
    code = """
        recall = precision
        def f1_score(*given, **more):
            p, r = precision(*given, **more), recall(*given, **more)
            return 2 * p * r / (p + r) if p + r else 0.0
    """
    assert lost(grader, code) == ["recall"]
