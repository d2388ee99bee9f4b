"""Holds the reference of exercise4 to scikit-learn and published figures."""

import numpy as np
import pytest
from sklearn import metrics
from support import BUNDLED_COURSE, grade_source, reference_with

from grader.course.modules import load_module

EXERCISE = BUNDLED_COURSE.exercise("exercise4")
reference = load_module(EXERCISE, EXERCISE.reference)


def scores(*arguments):
    tasks = (reference.precision, reference.recall, reference.f1_score)
    return [task(*arguments) for task in tasks]


@pytest.mark.parametrize("labels", [[1, 0], [0, -1, 7], ["cat", "cats", "dog"]])
def test_counts_and_scores_match_scikit_learn(labels):
    rng = np.random.default_rng(0)
    for n in (1, 1, 2, 2, 3, 3, 5, 8, 20, 100):
        y_true, y_pred = rng.choice(labels, (2, n))
        real, called = y_true == labels[0], y_pred == labels[0]
        tn, fp, fn, tp = metrics.confusion_matrix(real, called, labels=[False, True]).ravel()
        assert reference.confusion_counts(y_true, y_pred, labels[0]) == (tp, fp, fn, tn)
        right = metrics.precision_recall_fscore_support(
            y_true, y_pred, labels=labels[:1], average="macro", zero_division=0
        )
        assert scores(y_true, y_pred, labels[0]) == pytest.approx(right[:3])


def test_the_statement_s_example():
    y_true, y_pred = np.repeat([1, 0], 5), np.array([1, 1, 1, 0, 0, 1, 0, 0, 0, 0])
    assert reference.confusion_counts(y_true, y_pred) == (3, 1, 2, 4)
    assert scores(y_true, y_pred) == pytest.approx([0.75, 0.6, 2 / 3])
    assert reference.confusion_counts(y_true, y_pred, positive=0) == (4, 2, 1, 3)
    assert scores(y_true, y_pred, 0)[:2] == pytest.approx([2 / 3, 0.8])


def test_cancer_screening():
    """Han, Kamber and Pei, Data Mining: Concepts and Techniques."""
    counts = (90, 140, 210, 9560)
    y_true, y_pred = np.repeat([1, 0, 1, 0], counts), np.repeat([1, 1, 0, 0], counts)
    assert reference.confusion_counts(y_true, y_pred) == counts
    assert scores(y_true, y_pred) == pytest.approx([0.391304, 0.3, 0.339623], abs=1e-6)


def test_a_very_low_f1_is_not_zero(grader):
    code = """
        exact = f1_score
        def f1_score(y_true, y_pred, positive=1):
            score = exact(y_true, y_pred, positive)
            return score if score > 0.005 else 0.0
    """
    result = grade_source(grader, "exercise4", reference_with("exercise4", code)).result
    assert [task.name for task in result.tasks if not task.passed] == ["f1_score"]
