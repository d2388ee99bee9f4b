"""Judges a gradient against finite differences."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.checks.compare import expect
from grader.checks.values import Array


def numerical_gradient(function: Callable[[Array], float], at: Any, step: float = 1e-5) -> Array:
    """Estimates the gradient by central differences. The result has the shape of `at`."""
    point = np.array(at, float)
    gradient = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        offset = np.zeros_like(point)
        offset[index] = step
        gradient[index] = (function(point + offset) - function(point - offset)) / (2 * step)
    return gradient


def expect_gradient(actual: Any, function: Callable[[Array], float], at: Any) -> None:
    """Fail unless `actual` is the gradient of `function` at the point `at`."""
    message = "The gradient does not match the slope measured by finite differences."
    expect(actual, numerical_gradient(function, at), message, rtol=1e-4, atol=1e-6)
