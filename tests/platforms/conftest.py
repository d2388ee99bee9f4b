from contextlib import ExitStack

import pytest
from downloads import as_bytes, zip_of
from support import write_files
from toy import toy_course

from grader.platforms.downloads.download import read_class
from grader.submission.reading.single import read_submission


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    other = {"exercises/other/exercise.toml": 'title = "Other"\n[tasks.spread]\npoints = 1\n'}
    return toy_course(tmp_path_factory.mktemp("course"), other).exercise("toy")


@pytest.fixture(params=["folder", "zip"])
def packing(request):
    return request.param


@pytest.fixture
def read(tmp_path, toy):
    """The Download of some files, which stays open for the test."""

    def read(files, packing="zip"):
        source = tmp_path / "source"
        if packing == "zip":
            source = source.with_suffix(".zip")
            source.write_bytes(zip_of(files))
        else:
            write_files(source, files)
        return stack.enter_context(read_class(source, [toy]))

    with ExitStack() as stack:
        yield read


@pytest.fixture
def alone(tmp_path, toy):
    """One file or archive, as `grade EXERCISE PATH` reads it."""
    return lambda name, content: read_submission(write_files(tmp_path, {name: content}) / name, toy)


@pytest.fixture
def saved(tmp_path):
    """The path of a table with this content."""
    return lambda content, name="t.csv": write_files(tmp_path, {name: as_bytes(content)}) / name


@pytest.fixture
def load(read, toy):
    """Each student's Submission, by id."""
    return lambda *given: {entry.student: entry.load(toy) for entry in read(*given).entries}
