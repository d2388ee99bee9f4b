"""What platforms do to the names of students and files."""

from datetime import datetime

import pytest
from downloads import tar_of
from toy import RIGHT

UUID = "0a1b2c3d-0000-4000-8000-0123456789ab"


@pytest.mark.parametrize(
    ("code", "saved", "restored"),
    [
        ("open('base.txt')", ["base-1.txt"], ["base.txt"]),
        ("open(f'{name}.csv')", [f"a-{UUID}.csv", "b-2.csv.gz"], ["a.csv", "b.csv.gz"]),
        ("open('fold-1.csv')", ["fold-1.csv"], ["fold-1.csv"]),
        ("", ["fold-1.csv", "fold-2.csv"], ["fold-1.csv", "fold-2.csv"]),
        ("", ["fold-1-1.csv", "fold-2-1.csv"], ["fold-1.csv", "fold-2.csv"]),
        ("", ["a-1.txt", "a.txt"], ["a-1.txt", "a.txt"]),
        ("import helpers", ["helpers-3.py"], ["helpers.py"]),
        ("%run helpers.ipynb", ["helpers-1.ipynb"], ["helpers.ipynb"]),
        ("", ["exercise-3.ipynb"], ["exercise-3.ipynb"]),
    ],
)
def test_canvas_suffixes_come_off_unless_the_student_wrote_them(load, code, saved, restored):
    files = {f"ada_4021_{n}_{name}": "1" for n, name in enumerate(saved, 2)}
    found = load(files | {"ada_4021_1_toy-1.py": code})
    assert list(found["4021"].files) == [*restored, "toy.py"]


@pytest.mark.parametrize("name", ["work.tar-1.gz", "work-1.tar.gz", f"work.tar-{UUID}.gz"])
def test_a_tar_sent_to_canvas_again_is_opened(load, name):
    found = load({f"bo_4022_9_{name}": tar_of({"toy.py": RIGHT})})
    assert found["4022"].files == {"toy.py": RIGHT.encode()}


@pytest.mark.parametrize("name", ["Mark Smith", "June May", "Jan Novak-Marsh", "Ann Test"])
@pytest.mark.parametrize("account", ["", "N0123456 - "])
@pytest.mark.parametrize("when", ["- 3 October, 2026 905 PM", " - Oct 3, 2026 905 PM"])
def test_a_brightspace_name_is_never_a_month(read, name, account, when):
    (entry,) = read({f"123456-12345 - {account}{name}{when} - hw.py": RIGHT}).entries
    who = entry.identity
    assert (who.name, who.received) == (name, datetime(2026, 10, 3, 21, 5))
    assert who.identifiers.get("account", "") == account[:8]


def test_moodles_hidden_names_in_any_language(read):
    download = read({f"Участник_{n}_assignsubmission_file/toy.py": RIGHT for n in (7, 8)})
    assert [(e.student, e.identity.name) for e in download.entries] == [("7", ""), ("8", "")]
