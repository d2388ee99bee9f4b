import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

from grader import (
    as_indices,
    expect,
    expect_frequency,
    expect_gradient,
    expect_one_of,
    expect_uniform,
)
from grader.checks.chance import FALSE_ALARM, is_plausible
from grader.checks.failure import Mismatch
from grader.checks.show import show

NAN, INF = float("nan"), float("inf")
quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (1, 1.0),
        (-0.0, 0.0),
        (np.array(2.0), 2),
        (True, 1),
        ((1.0, 2.0), np.array([1, 2])),
        (pd.Series([1, 2], index=[9, 3]), np.array([1, 2])),
        ([np.array([1.0]), (2.0,)], np.array([[1.0], [2.0]])),
        (pd.DataFrame([[1.0, 2.0]]), np.array([[1.0, 2.0]])),
        (np.float32([1 / 3]), np.array([1 / 3])),
        (np.array(["a", "bb"], object), np.array(["a", "bb"])),
        ([NAN, INF], np.array([NAN, INF])),
        ([], np.empty((0, 3))),
        (np.array([1, 2, 3, 4]), (1, 2, 3, 4)),
        (np.array([3, 1]), {1, 3}),
        (pd.Series({"b": 2, "a": 1}), {"a": 1, "b": 2}),
        (pd.DataFrame({"b": ["x"], "a": [1.0]}), pd.DataFrame({"a": [1.0], "b": ["x"]})),
    ],
)
def test_the_same_answer_in_any_container_passes(actual, expected):
    assert expect(actual, expected) is None


@pytest.mark.parametrize(
    ("actual", "expected", "kind"),
    [
        (127, 7, "value"),
        (10**9 + 1, 10**9, "value"),
        (2**62 + 1, 2**62, "value"),
        ("1", 1, "value"),
        (1, "1", "value"),
        (NAN, 1.0, "value"),
        (1.0, NAN, "value"),
        (1e308, INF, "value"),
        (INF, 1e308, "value"),
        (1 + 1j, 1.0, "value"),
        (["a", "b"], np.array(["a", "bb"]), "value"),
        ([1, 1, 3], {1, 3}, "value"),
        (0, None, "value"),
        (None, 0.0, "none"),
        ([1.0], 1.0, "shape"),
        (1.0, np.array([1.0, 1.0]), "shape"),
        (np.ones((2, 1)), np.ones(2), "shape"),
        ([[1], [1, 2]], np.ones((2, 2)), "shape"),
        ({1, 2}, np.array([1, 2]), "shape"),
        ((1, 2, 3), (1, 2), "shape"),
        (np.arange(6.0).reshape(2, 3).T, np.arange(6.0).reshape(2, 3), "transposed"),
        (pd.Series([1], index=["a"]), pd.Series([1], index=["b"]), "value"),
    ],
)
def test_a_different_answer_fails_and_says_how(actual, expected, kind):
    with pytest.raises(Mismatch) as failure:
        expect(actual, expected)
    assert failure.value.kind == kind


def test_the_first_difference_is_found_near_the_end_of_a_long_array():
    with pytest.raises(Mismatch, match=r"at \[997\]: expected 0.0, got 1.0"):
        expect(np.arange(1000) == 997, np.zeros(1000))


def test_ties_pass_and_are_listed():
    expect_one_of("b", ["a", "b"])
    with pytest.raises(Mismatch, match=r"Equally right: \['b'\]"):
        expect_one_of("c", ["a", "b"])


@pytest.mark.parametrize("wrong", [[0.0, 1.0], [True, False], [-1], [3], [[0]], "01"])
def test_indices_are_integers_in_range(wrong):
    assert sorted(as_indices({2, 0}, 3)) == [0, 2]
    with pytest.raises(Mismatch):
        as_indices(wrong, 3)


@quick
@given(arrays(st.sampled_from(["f8", "i8", "?", "U2"]), array_shapes(min_side=0, max_side=3)))
def test_a_shown_array_can_be_pasted_back(array):
    np.testing.assert_array_equal(eval(show(array, exact=True), {"np": np}), array)


@quick
@given(st.integers(1, 3000), st.floats(0.001, 0.999))
def test_a_right_draw_is_rejected_less_often_than_promised(trials, probability):
    counts = np.arange(trials + 1)
    rejected = [not is_plausible(count, trials, probability) for count in counts.tolist()]
    assert stats.binom.pmf(counts[rejected], trials, probability).sum() <= FALSE_ALARM


def test_uneven_draws_are_caught():
    rng = np.random.default_rng(0)
    expect_uniform(rng.integers(0, 5, 1000).tolist(), range(5), "row {} was drawn")
    with pytest.raises(Mismatch, match="row 4 was drawn 0 times; about 200"):
        expect_uniform(rng.integers(0, 4, 1000).tolist(), range(5), "row {} was drawn")
    with pytest.raises(Mismatch, match="heads came up 700 times"):
        expect_frequency(700, 1000, 0.5, "heads came up")


def test_a_gradient_is_held_to_finite_differences():
    point = np.array([[1.0, -2.0]])
    expect_gradient(3 * point**2, lambda x: (x**3).sum(), point)
    with pytest.raises(Mismatch, match="finite differences"):
        expect_gradient(point**2, lambda x: (x**3).sum(), point)
