import numpy as np


def descent(slopes, centre, start, rate, tolerance=1e-6, max_steps=1000):
    """Where the stated rule ends on a bowl, after how many steps, and under which two limits."""
    theta, steps = start, 0
    while steps < max_steps and np.abs(slopes @ (theta - centre)).max() > tolerance:
        theta, steps = theta - rate * slopes @ (theta - centre), steps + 1
    return theta, steps, tolerance, max_steps
