"""A student can edit a handout's checks, so they are confined too. Seeds are private."""

import json
import shutil
import socket
import stat
import sys

import pytest
from classroom import call
from support import run_grade, write_files
from toy import FILES, RIGHT, toy_course

from grader.course import Course

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement and file modes")
CHECK = """
def attempt(action):
    try:
        action()
    except (OSError, KeyError):
        return "refused"
    return "DONE"

@points("total", 0)
def test_reach(student):
    "Reach"
    import os, socket
    raise AssertionError([
        attempt(lambda: open({seed!r}).read()),
        attempt(lambda: open({outside!r}, "w")),
        attempt(lambda: open(os.path.join({clone!r}, "planted"), "w")),
        attempt(lambda: socket.create_connection(("127.0.0.1", {port}))),
        attempt(lambda: os.environ["CLASS_TOKEN"]),
        attempt(lambda: open(f"/proc/{{os.getppid()}}/environ").read()),
    ])
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    root = tmp_path_factory.mktemp("released")
    toy_course(root / "course", {"solutions/seed.txt": "a-long-and-secret-seed"})
    assert run_grade("release", "../handout", "--no-kernel", cwd=root / "course").returncode == 0
    return root


@pytest.fixture
def clone(released, tmp_path):
    shutil.copytree(released / "handout", tmp_path / "clone")
    return write_files(tmp_path / "clone", {"exercises/toy/toy.py": RIGHT})


def edit_checks(clone, code):
    with (clone / "exercises/toy/test_public.py").open("a") as checks:
        checks.write(code)


@pytest.mark.parametrize(
    "disguise", [{}, {name: FILES[name] for name in FILES if name.startswith("solutions")}]
)
@pytest.mark.parametrize("command", ["toy --json", "batch toy ../class --out ../marks"])
def test_edited_checks_reach_nothing(released, clone, tmp_path, disguise, command):
    write_files(clone, disguise)
    write_files(tmp_path, {"class/s001.py": RIGHT})
    places = {
        "seed": released / "course/solutions/seed.txt",
        "outside": tmp_path / "x",
        "clone": clone,
    }
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        edit_checks(clone, CHECK.format(port=port, **{k: str(v) for k, v in places.items()}))
        run = run_grade(*command.split(), cwd=clone, env={"CLASS_TOKEN": "secret"})
    shown = (
        run.stdout + run.stderr + "".join(p.read_text() for p in tmp_path.glob("marks/results/*"))
    )
    assert str(["refused"] * 6) in shown, shown
    assert "DONE" not in shown


def test_an_untouched_handout_grades_as_ever_and_leaves_nothing(clone, tmp_path):
    (tmp_path / "scratch").mkdir()
    run = run_grade("toy", "--json", cwd=clone, env={"TMPDIR": str(tmp_path / "scratch")})
    result = json.loads(run.stdout)
    assert (result["score"], run.stderr) == (3, "")
    assert {"landlock", "seccomp"} <= set(result["confinement"])
    assert list((tmp_path / "scratch").iterdir()) == []


def test_a_data_file_that_links_to_the_seed_is_not_read(released, clone):
    (clone / "exercises/toy/data.txt").symlink_to(released / "course/solutions/seed.txt")
    write_files(clone, {"exercises/toy/toy.py": "def total(v): return open('data.txt').read()"})
    run = run_grade("toy", "--json", cwd=clone)
    assert "secret-seed" not in run.stdout + run.stderr and run.returncode == 3


def test_checks_that_end_their_process_are_a_fault(clone):
    edit_checks(clone, "\nimport os; os._exit(0)")
    run = run_grade("toy", "--json", cwd=clone)
    assert (run.returncode, json.loads(run.stdout)["score"]) == (3, None)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_seed_is_private_unless_its_folder_is_shared_with_a_group(tmp_path):
    assert "answers to these exercises are public" in call("init", tmp_path, "exercise3")
    seed = tmp_path / "solutions/seed.txt"
    assert (mode(seed), mode(seed.parent)) == (0o600, 0o700)
    for folder, expected in ((0o755, 0o600), (0o2770, 0o660)):
        seed.parent.chmod(folder)
        seed.chmod(0o664)
        assert Course(tmp_path).seed and mode(seed) == expected


def test_outside_a_course_the_bundled_one_is_named_first(released, tmp_path):
    assert run_grade("list", cwd=tmp_path).stderr.startswith("No course is here")
    assert run_grade("list", cwd=released / "course").stderr == ""
