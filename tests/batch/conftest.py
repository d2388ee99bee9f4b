import shutil

import pytest
from classroom import Classroom


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    room = Classroom(tmp_path_factory.mktemp("first"))
    room.batch()
    return room.out


@pytest.fixture
def room(first_run, tmp_path):
    """A graded class. Its output was written elsewhere, so every test also tries a moved folder."""
    room = Classroom(tmp_path)
    shutil.copytree(first_run, room.out)
    return room
