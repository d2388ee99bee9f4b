"""Alike code, as the class report gives it."""

import json
import shutil

from classroom import COPIED, MEDIAN, Classroom, call
from toy import FILES, RIGHT

HELPER = COPIED.removeprefix(RIGHT).replace("centre", "spread")


def groups(room):
    listed = json.loads((room.out / "staff/similar/groups.json").read_bytes())
    return [group["students"] + group["earlier"] for group in listed]


def test_identical_files_are_one_group_however_many_but_stubs_are_none(term):
    copies = [f"c{n:02}" for n in range(12)]
    files = {f"{student}.py": MEDIAN for student in copies[1:]} | {"honest.py": RIGHT}
    files |= {"c00/toy.py": MEDIAN, "c00/extra.py": "x = 1"}
    term.download(files | {f"idle{n}.py": FILES["exercises/toy/toy.py"] for n in range(3)})
    assert groups(term) == [copies]
    assert (term.out / "index.html").read_text("utf-8").count("side by side") == 1
    term.decide("dismiss", "c00", "--flag", "alike")
    assert groups(term) == [copies[1:]]


def test_code_in_any_of_a_submissions_files_is_compared(term):
    files = {"a/toy.py": RIGHT, "a/lib/tools.py": HELPER, "c/toy.py": RIGHT + "# mine"}
    files |= {"b/toy.py": MEDIAN, "b/misc.py": HELPER.replace("pending", "todo")}
    term.download(files)
    assert groups(term) == [["a", "b"]]
    (page,) = term.out.glob("staff/similar/*.html")
    assert all(word in page.read_text("utf-8") for word in ("lib/tools.py", "misc.py", "todo"))


def test_an_earlier_term_is_searched_on_request(term):
    old = Classroom(term.root / "old", {"x.py": RIGHT + HELPER, "y.py": MEDIAN, "z.py": MEDIAN})
    old.batch()
    term.download({"a.py": RIGHT + HELPER.replace("pending", "todo"), "b.py": RIGHT})
    assert groups(term) == []
    call("report", term.out, "--against", old.out)
    term.decide("comment", "a", "The search outlasts a decision.")
    assert groups(term) == [["a", f"{old.out}/x"]]
    shutil.rmtree(old.out)
    call("report", term.out)
    assert "Not compared with an earlier term" in (term.out / "index.html").read_text("utf-8")
    assert groups(term) == []
