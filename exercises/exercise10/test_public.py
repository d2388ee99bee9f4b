import numpy as np

from grader import agree, as_array, points, require

FIT = {"rtol": 1e-5, "atol": 1e-5}  # wide enough for a ridge of 1e-8
SPARE_POINTS = 5


def numbers(random, *shape, spread=2):
    return random.uniform(-spread, spread, shape).round(2)


def column(*values):
    return np.array(values, float)[:, None]


def table(random, n, d):
    """`(X, y)`. The origin and a row along each axis keep it well conditioned."""
    X = np.vstack([numbers(random, n - d - 1, d), 3 * np.eye(d + 1, d)])
    return random.permutation(X), numbers(random, n, spread=9)


def model(random, n, d):
    return numbers(random, n, d), numbers(random, n, spread=9), numbers(random, d), -1.5


def watched(gradient, text, most_points):
    """`gradient`, shown as `text`, and the set of points at which it has been asked for."""
    asked, calls = set(), iter(range(10 * most_points + 20))

    def watching(theta):
        theta = np.asarray(theta, float)
        asked.add(theta.tobytes())
        # Ends a descent that would otherwise use up the time limit.
        if len(asked) > most_points or next(calls, None) is None:
            raise RuntimeError(f"the descent should have stopped within {most_points} points")
        return gradient(theta)

    watching.__name__ = f"lambda theta: {text}"
    return watching, asked


def expect_descent(student, reference, slopes, centre, start, rate, *limits, **named):
    """Descends the bowl whose gradient is `slopes @ (theta - centre)`."""
    slopes, centre, start = (np.array(part, float) for part in (slopes, centre, start))
    right, steps, tolerance, max_steps = reference.descent(
        slopes, centre, start, rate, *limits, **named
    )
    text = f"np.array({slopes.tolist()}) @ (theta - np.array({centre.tolist()}))"
    most_points = min(steps + SPARE_POINTS, max_steps) + 1
    gradient, _ = watched(lambda theta: slopes @ (theta - centre), text, most_points)
    result = student.gradient_descent(gradient, start, rate, *limits, **named)
    offset, right_offset = as_array(result, start.shape) - centre, right - centre
    # Each bound leaves room for a result in single precision.
    if np.abs(slopes @ right_offset).max() <= tolerance:
        steepest = np.abs(slopes @ offset).max()
        room = 1e-7 * (np.abs(slopes) @ np.abs(centre)).max() + 1e-6 * tolerance
        message = f"The gradient here has an entry of size {steepest:.3g}, above {tolerance:g}."
        require(steepest <= tolerance + room, message, expected=right)
    else:
        height, due = offset @ slopes @ offset / 2, right_offset @ slopes @ right_offset / 2
        message = (
            f"The objective is {height:.4g} here. With max_steps={steps} it falls to {due:.4g}."
        )
        require(abs(height - due) <= 1e-4 * due, message, expected=right)


@points("empirical_risk", 0.75)
def test_mean_squared_error(student, reference, random):
    """The mean squared error"""
    X = np.array([[1.0, 0.0], [0.0, 1.0], [2.0, 1.0]])
    cases = [
        (column(1, 2), np.array([5.0, 1.0]), np.array([2.0]), 0.0),
        (X, np.array([4.0, 3.0, 1.0]), np.array([2.0, -1.0]), 1.0),
        model(random, 4, 2),
    ]
    agree(student.empirical_risk, reference.empirical_risk, cases)


@points("least_squares", 0.5)
def test_line(student, reference, random):
    """A line with an intercept"""
    cases = [
        (column(0, 1, 2), np.array([5.0, 7.0, 9.0])),
        (column(0, 1, 2, 3), np.array([1.0, 3.0, 2.0, 6.0])),
        table(random, 5, 1),
    ]
    agree(student.least_squares, reference.least_squares, cases, **FIT)


@points("least_squares", 0.5)
def test_plane(student, reference, random):
    """Two features"""
    X = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [2.0, 1.0]])
    cases = [(X, np.array([1.0, 3.0, 0.0, 2.0])), table(random, 6, 2)]
    agree(student.least_squares, reference.least_squares, cases, **FIT)


@points("polynomial_features", 0.75)
def test_powers(student, reference, random):
    """One row a value, one column a power"""
    cases = [(np.array([2.0, 3.0]), 3), (np.array([-1.0, 0.5, 3.0]), 4), (numbers(random, 3), 2)]
    agree(student.polynomial_features, reference.polynomial_features, cases)


@points("gradient_descent", 0.5)
def test_reaches_the_minimum(student, reference, random):
    """Going on until the gradient is small"""
    expect_descent(student, reference, [[2]], [3], [0], 0.25, 0.01)
    expect_descent(student, reference, [[10, 0], [0, 5]], [1, 2], [1, -6], 0.1, 0.01)
    expect_descent(student, reference, [[2, 0], [0, 3]], numbers(random, 2), [4, -4], 0.4, 0.01)


@points("gradient_descent", 0.5)
def test_steps_run_out(student, reference, random):
    """Stopping after `max_steps` steps"""
    expect_descent(student, reference, [[2]], [3], [0], 0.25, max_steps=3)
    expect_descent(student, reference, [[1, 0], [0, 2]], numbers(random, 2), [5, 4], 0.2, 1e-6, 2)
