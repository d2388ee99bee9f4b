"""Stands in for `nose.tools` in converted checks. nose does not run on Python 3.12."""

import re
import unittest
from typing import Any

_case = unittest.TestCase()
_case.maxDiff = None
_HELPERS = {
    re.sub(r"[A-Z]", lambda capital: f"_{capital[0].lower()}", name): getattr(_case, name)
    for name in dir(_case)
    if re.fullmatch(r"assert[A-Za-z]+", name)
} | {
    "eq_": _case.assertEqual,
    "ok_": _case.assertTrue,
    "assert_equals": _case.assertEqual,
    "assert_not_equals": _case.assertNotEqual,
    "assert_almost_equals": _case.assertAlmostEqual,
    "assert_not_almost_equals": _case.assertNotAlmostEqual,
    "assert_raises_regexp": _case.assertRaisesRegex,
    "assert_regexp_matches": _case.assertRegex,
}
__all__ = list(_HELPERS)


def __getattr__(name: str) -> Any:
    if name not in _HELPERS:
        raise AttributeError(f"nose.tools has no stand-in for {name}")
    return _HELPERS[name]
