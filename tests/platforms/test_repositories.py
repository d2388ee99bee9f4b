import pytest
from toy import RIGHT

from grader.submission.choice import choose

COMMIT = "1234567890abcdef" * 2 + "12345678"
STUB = "def total(v):\n    raise NotImplementedError\n"


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


@pytest.mark.parametrize(
    "git",
    [
        {"HEAD": COMMIT},
        {"HEAD": "ref: refs/heads/a/b\n", "refs/heads/a/b": COMMIT, "packed-refs": "0" * 40},
        {"HEAD": "ref: refs/heads/main\n", "packed-refs": f"# sorted\n{COMMIT} refs/heads/main\n"},
    ],
)
def test_the_commit_is_named(load, packing, git):
    files = inside(".git", git) | {"toy.py": RIGHT}
    files |= inside("env", {"pyvenv.cfg": "", "bin/activate_this.py": "", "lib/x/toy.py": ""})
    (submission,) = load(inside("hw-1-submissions/hw-1-a-b", files), packing).values()
    assert (submission.student, list(submission.files)) == ("a-b", ["toy.py"])
    assert submission.notes == ["The files were graded as checked out, at commit 1234567890."]


def test_a_head_that_points_elsewhere_names_no_commit(load):
    files = {"a/.git/HEAD": "ref: ../../b/secret", "b/secret": COMMIT, "a/toy.py": RIGHT}
    assert load(files, "folder")["a"].notes == []


def test_without_the_tools_folder_ids_stay_and_usernames_are_inferred(read):
    entries = read({f"ml-hw1-{user}/.git/HEAD": "" for user in ("ada", "al-x")}).entries
    found = [(entry.student, entry.identity.identifiers["github"]) for entry in entries]
    assert found == [("ml-hw1-ada", "ada"), ("ml-hw1-al-x", "al-x")]


def test_work_on_another_exercise_changes_nothing(load):
    files = {}
    for student in "ab":
        own = {"toy/toy.py": RIGHT, "other/other.py": f"# {student}"}
        files |= inside(f"{student}/exercises", own)
    files |= inside("c/exercises", {"toy/toy.py": RIGHT + "#"})
    found = load(files)
    assert found["a"].files == found["b"].files != found["c"].files


def test_a_copy_of_the_course_earns_nothing_from_its_reference(load, toy):
    files = {"exercises/toy/toy.py": STUB, "solutions/toy/reference.py": RIGHT, "tests/t.py": RIGHT}
    assert list(load(inside("a", files))["a"].files) == ["exercises/toy/toy.py"]


def test_a_students_own_solutions_folder_counts(load, toy):
    files = {"exercises/toy/toy.py": STUB, "solutions/toy.py": RIGHT}
    assert choose(load(inside("a", files))["a"], toy).documents[0].path == "solutions/toy.py"
