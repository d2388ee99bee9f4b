import pytest
from sample_feedback import write_course


@pytest.fixture
def course(tmp_path):
    return write_course(tmp_path / "course", ("means", "more"))


@pytest.fixture
def work(course):
    """The student's own file."""
    return course.exercise("means").stub
