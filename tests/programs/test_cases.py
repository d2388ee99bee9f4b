"""Model-written answers that once lost marks, or got marks, unfairly.

Their names end in `.txt` here, because several are not valid or not tidy on purpose.
"""

from pathlib import Path

import pytest
from support import BUNDLED_COURSE, grade_files, write_files

from grader.submission.reading.single import read_submission

CASES = Path(__file__).with_name("cases")
RIGHT = [*sorted(CASES.glob("right/*")), CASES / "missing-library/tqdm"]


def files_of(case):
    paths = [case] if case.is_file() else filter(Path.is_file, case.rglob("*"))
    top = case.parent if case.is_file() else case
    return {p.relative_to(top).as_posix().removesuffix(".txt"): p.read_bytes() for p in paths}


@pytest.mark.parametrize("case", RIGHT, ids=lambda case: case.name)
def test_a_right_answer_as_a_folder_and_as_one_file(grader, case, tmp_path):
    write_files(tmp_path / "work", files_of(case))
    for path in (tmp_path / "work", *tmp_path.rglob("exercise3.*")):
        submission = read_submission(path, BUNDLED_COURSE.exercise("exercise3"))
        record = grader.grade("exercise3", submission)
        assert (record.result.score, record.staff.ambiguities) == (10, [])
        assert len(record.result.notes) == ("bad-demo" in case.name)


def test_a_library_that_imports_notebooks_is_missed(grader):
    record = grade_files(grader, "exercise3", files_of(CASES / "missing-library/notebook-import"))
    assert record.result.held and record.staff.missing_libraries == ["import_ipynb"]


@pytest.mark.parametrize(
    ("name", "score"),
    [
        ("exercise3-writefile.ipynb.txt", 10),
        ("exercise4-all-sklearn.py.txt", 0),
        ("exercise4-forbidden-helper.py.txt", 6),
    ],
)
def test_the_rules(grader, name, score):
    assert grade_files(grader, name[:9], files_of(CASES / "rules" / name)).result.score == score


@pytest.mark.parametrize(
    "otherwise", ["raise MemoryError", "return 0", "return 0.5", "__import__('os')._exit(0)"]
)
def test_memorised_answers_earn_nothing_however_the_rest_fails(grader, otherwise):
    table = (CASES / "rules/exercise4-memorised.py.txt").read_text()
    files = {"exercise4.py": table.replace("raise MemoryError", otherwise)}
    assert grade_files(grader, "exercise4", files).result.score == 0


def test_unseeded_chance_gives_one_result(grader):
    files = files_of(CASES / "rules/exercise3-unseeded.py.txt")
    first, *others = (grade_files(grader, "exercise3", files).result for _ in range(4))
    assert not first.full_marks and others == [first] * 3
