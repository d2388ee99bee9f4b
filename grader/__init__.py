"""Fairmark's public interface: what checks, probes, mistakes and pictures import.

Names load on first use, so that the `grade` command and the sandbox pay for none of them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.checks.chance import expect_frequency as expect_frequency
    from grader.checks.chance import expect_uniform as expect_uniform
    from grader.checks.chart import Chart as Chart
    from grader.checks.compare import agree as agree
    from grader.checks.compare import expect as expect
    from grader.checks.compare import expect_one_of as expect_one_of
    from grader.checks.declarations import mistake as mistake
    from grader.checks.declarations import points as points
    from grader.checks.declarations import probe as probe
    from grader.checks.failure import fail as fail
    from grader.checks.failure import partial_credit as partial_credit
    from grader.checks.failure import require as require
    from grader.checks.gradients import expect_gradient as expect_gradient
    from grader.checks.gradients import numerical_gradient as numerical_gradient
    from grader.checks.values import as_array as as_array
    from grader.checks.values import as_indices as as_indices
    from grader.checks.values import as_labels as as_labels
    from grader.checks.values import as_number as as_number
    from grader.checks.values import as_parts as as_parts
    from grader.desk.live import check as check

_MODULES = {
    "checks.chance": ("expect_frequency", "expect_uniform"),
    "checks.chart": ("Chart",),
    "checks.compare": ("agree", "expect", "expect_one_of"),
    "checks.declarations": ("mistake", "points", "probe"),
    "checks.failure": ("fail", "partial_credit", "require"),
    "checks.gradients": ("expect_gradient", "numerical_gradient"),
    "checks.values": ("as_array", "as_indices", "as_labels", "as_number", "as_parts"),
    "desk.live": ("check",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(f"grader.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
