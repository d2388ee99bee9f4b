import gc
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `grade` does, before NumPy is imported

import pytest
from hypothesis.internal.conjecture import providers
from support import BUNDLED_COURSE

from grader.judge.grader import Grader


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, and every worker must collect the same ids."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_finish():
    gc.freeze()  # or every full collection would go through all the libraries
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests neither read nor fill the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp().parent / "cache"))
        yield


@pytest.fixture(scope="session", autouse=True)
def same_examples_on_every_run():
    """Even with a seed, Hypothesis mixes in literals from whatever earlier tests imported."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", lambda: providers._local_constants)
        yield


@pytest.fixture(scope="session")
def grader():
    """Grades against the bundled course, through one warm parent for the whole run."""
    with Grader(BUNDLED_COURSE) as grader:
        yield grader
