"""Marking by question and by group, with several people at once."""

import html
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from classroom import call
from msgspec.structs import replace
from sources import cell, source_course
from staffroom import CURVE, HOSTILE, WHY, Visitor, marks_in, points_in, without_nonce, work
from support import notebook_of, write_files
from toy import RIGHT

from grader.authoring.notebook import notebook_text
from grader.gradebook import Gradebook
from grader.similarity.answers import group_answers
from grader.web.accounts import Accounts, Role
from grader.web.app import create_app
from grader.web.site import Site


@pytest.fixture
def rubric(ida):
    """1 gives 2, 2 gives 1, 3 gives 0, and 4 takes a half off."""
    ida.post(f"{WHY}/rubric/usual")
    ida.post(f"{WHY}/rubric", text="No example", effect="deducts", points="0,5")


def next_of(visitor, query=""):
    return visitor.client.get(f"{WHY}/next{query}").location


def test_an_answer_is_rendered_beside_the_question_and_the_model_answer(bea, why, attempts):
    page = bea.get(why["ada"]).text
    for part in ("larger steps", "Why does centring", "<strong>better conditioned", "<math"):
        assert part in page
    assert "data:image/png" in bea.get(f"{CURVE}/{attempts['ada']}").text
    assert re.search(
        r"<details[^>]* open>.*Fay_report.pdf.*<iframe", bea.get(why["fay"]).text, re.S
    )


@pytest.mark.parametrize(
    ("items", "points"), [([1], 2), ([2, 4], 0.5), ([4], 1.5), ([1, 2], 2), ([3, 4], 0)]
)
def test_items_add_up_within_the_questions_worth(room, bea, rubric, why, items, points):
    assert float(bea.mark(why["ada"], rubric=items)["state"]["points"]) == points
    assert marks_in(room.out)["ada"].score == 9 + points


def test_changing_an_item_changes_everyone_who_has_it(room, bea, rubric, why):
    for student, fields in {"ada": [2], "bob": [2, 4], "cyd": [1]}.items():
        bea.mark(why[student], rubric=fields)
    bea.mark(why["dan"], rubric=[2], points="1/4", comment="By hand")
    seen = bea.form(why["ada"])["seen"]
    bea.post(f"{WHY}/rubric/2", text="Nearly", points=1.5, seen=seen)
    assert points_in(room.out) == {"ada": 1.5, "bob": 1, "cyd": 2, "dan": 0.25}
    call("report", room.out)
    assert "Nearly (+1.5)\nNo example (-0.5)" in room.page("bob")
    deleted = bea.post(f"{WHY}/rubric/1", delete="yes", seen=seen)
    assert "why" in marks_in(room.out)["cyd"].unmarked
    bea.mark(why["eve"], 409, rubric=[1])
    bea.undo(deleted)
    assert points_in(room.out)["cyd"] == 2


def test_a_comment_alone_is_kept_but_is_no_mark(room, bea, why):
    bea.mark(why["ada"], comment="Ask Ida about this")
    assert "why" in marks_in(room.out)["ada"].unmarked
    assert "Ask Ida about this" in bea.text(why["ada"])


def test_undo_goes_back_step_by_step_but_never_over_another_change(room, bea, ida, why):
    first, second = (bea.mark(why["ada"], points=points) for points in (1, 2))
    bea.undo(second)
    assert points_in(room.out) == {"ada": 1}
    bea.undo(first)
    assert points_in(room.out) == {}
    third = bea.mark(why["ada"], points=1)
    ida.mark(why["ada"], points=0)
    assert "by Ida" in bea.undo(third, 422)["error"]


def test_two_never_overwrite_each_other(room, bea, ida, why):
    stale = ida.form(why["ada"])
    bea.mark(why["ada"], points=1)
    ida.post(why["ada"], **stale, points=1)  # the same mark is no clash
    refusal = ida.post(why["ada"], 409, **stale, points=2)
    assert "by Bea" in refusal["error"]
    assert points_in(room.out) == {"ada": 1}
    ida.post(why["ada"], **stale | {"seen": refusal["seen"]}, points=2)
    assert re.findall(r"(\w+)  ada  written why: (\d)", call("history", room.out)) == [
        ("Bea", "1"),
        ("Ida", "2"),
    ]
    stale = bea.form(why["bob"])
    room.decide("written", "bob", "why", 2, "--by", "Cal")
    assert "by Cal" in bea.post(why["bob"], 409, **stale, points=0)["error"]


def test_of_saves_at_the_same_moment_one_wins_and_the_others_are_told(room, invite, why):
    people = [invite(f"TA {number}") for number in range(6)]
    form = people[0].form(why["ada"])

    def save(number):
        data, headers = form | {"points": number / 4}, {"X-CSRF-Token": people[number].token}
        return people[number].client.post(why["ada"], data=data, headers=headers).status_code

    with ThreadPoolExecutor(6) as threads:
        codes = list(threads.map(save, range(6)))
    assert sorted(codes) == [200] + [409] * 5
    assert points_in(room.out) == {"ada": codes.index(200) / 4}


def test_next_passes_over_what_is_marked_or_open_elsewhere(bea, ida, why):
    first = next_of(bea)
    assert next_of(ida) != first
    assert "Bea has this answer open" in ida.text(first)
    for path in set(why.values()) - {first}:
        ida.mark(path, points=1)
    assert "Nothing is left for you" in ida.text(next_of(ida))
    bea.mark(first, points=1)
    assert "Every answer is marked" in ida.text(next_of(ida))


def test_work_is_shared_out_evenly_and_returns_when_someone_leaves(room, ida, bea, invite):
    cal = invite("Cal")
    ida.post(f"{WHY}/share", account=[2, 3])
    while not (path := next_of(bea)).endswith("/"):
        bea.mark(path, points=1)
    assert len(points_in(room.out)) == 3
    assert "3 left in your share" in cal.text(next_of(cal))
    assert not next_of(bea, "?helping=yes").endswith("/")
    ida.post("/staff/3/withdraw")
    assert not next_of(bea).endswith("/")


def test_names_are_hidden_on_request(bea, why, attempts):
    paths = [why["fay"], f"{WHY}/", f"{WHY}/groups", f"/e/toy/work/{attempts['fay']}"]
    assert all("Fay" in bea.get(path).text for path in paths)
    bea.client.set_cookie("fairmark-hide-names", "yes")
    assert not any(re.search(rb"Fay|/fay|Ada Alpha", without_nonce(bea.get(p))) for p in paths)
    assert "Fay" not in str(bea.get(f"{paths[-1]}/files/0").headers)


def test_a_new_answer_is_not_marked_unseen_and_a_teams_is_marked_once(room, bea, why):
    bea.mark(why["ada"], points=2)
    stale = bea.form(why["ada"])
    roster = "id,name,team\nada,Ada,A\ngus,Gus,A\n"
    room.download(work("ada", "Something else", RIGHT), "--roster", room.table(roster))
    bea.post(why["ada"], 409, **stale, points=1)
    path = f"{WHY}/{marks_in(room.out)['ada'].attempt.id}"
    assert "Mark it again: the answer has changed" in bea.text(path)
    assert bea.mark(path, points=2)["state"]["doubt"] == ""
    assert points_in(room.out) == {"ada": 2, "gus": 2}


def test_new_code_that_comes_while_an_answer_is_open_does_not_stop_its_mark(room, bea, why):
    form = bea.form(why["cyd"])
    room.download(work("cyd", f"No idea. {HOSTILE}", RIGHT))
    assert bea.post(why["cyd"], **form, points=1)["state"]["points"] == "1"
    assert marks_in(room.out)["cyd"].score == 10


def test_a_comment_on_a_line_reaches_the_students_page(room, bea, attempts):
    path = f"/e/toy/work/{attempts['bob']}"
    bea.mark(path, file=0, cell=0, line=5, comment="Why <float>?")
    assert "Why <float>?" in bea.text(path)
    bea.mark(path, 422, file=0, cell=0, line=500, comment="No")
    call("report", room.out)
    flagged = re.search(r'id="line-5".*?</div>', room.page("bob"), re.S)[0]
    assert "Why &lt;float&gt;?" in flagged
    bea.mark(path, file=0, cell=0, line=5, comment="")
    assert marks_in(room.out)["bob"].line_comments == []


def ticked(visitor):
    forms = visitor.get(f"{WHY}/groups").text.split('class="card alike"')[1:]
    return [
        [*map(html.unescape, re.findall(r'name="member" value="([^"]*)" checked', f))]
        for f in forms
    ]


def test_blank_and_alike_answers_are_marked_together_once_staff_confirm(
    room, bea, ida, rubric, why
):
    assert "3 blank answers" in bea.text(f"{WHY}/groups")
    blank, alike = ticked(bea)
    assert points_in(room.out) == {}
    bea.mark(f"{WHY}/groups", 422, member=blank)
    bea.mark(f"{WHY}/groups", member=blank, rubric=[3])
    assert points_in(room.out) == {"dan": 0, "eve": 0}  # Fay's may be in her PDF
    stale = bea.form(f"{WHY}/groups")
    undone = ida.mark(why["bob"], points=1)
    bea.post(f"{WHY}/groups", 409, **stale, member=alike, rubric=[1])
    assert "ada" not in points_in(room.out)
    ida.undo(undone)
    confirmed = bea.mark(f"{WHY}/groups", member=alike, rubric=[1])
    assert points_in(room.out) == {"ada": 2, "bob": 2, "dan": 0, "eve": 0}
    bea.undo(confirmed)
    assert points_in(room.out) == {"dan": 0, "eve": 0}


def test_a_blank_is_not_ticked_while_another_attempt_may_hold_the_answer(room, bea):
    room.download({"dan/report.txt": "Sent later, by itself."})
    assert marks_in(room.out)["dan"].score == 6
    assert len(ticked(bea)[0]) == 1
    assert "Dan Delta has other attempts" in bea.text(f"{WHY}/groups")


@pytest.mark.parametrize(
    ("other", "together"),
    [
        ("**a larger k gives a higher bias,** since it averages over 5 neighbors", True),
        ("A larger k gives higher bias since it averages over 5 neighbours", True),
        ("A larger k gives a lower bias, since it averages over 5 neighbours.", False),
        ("A larger k gives not a higher bias, since it averages over 5 neighbours.", False),
        ("A larger k gives a higher bias, since it averages over 6 neighbours.", False),
        ("A larger k gives a higher bias, since it averages over -5 neighbours.", False),
        ("A larger k gives a higher bias.", False),
    ],
)
def test_answers_that_say_something_else_are_not_grouped(other, together):
    first = "A larger k gives a higher bias, since it averages over 5 neighbours."
    answers = {1: (first, ""), 2: (other, ""), 3: (first, "another plot")}
    assert group_answers(answers) == [[1, 2]] * together


@pytest.mark.parametrize(
    "words", [("increases", "decreases"), ("overfits", "underfits"), ("biased", "unbiased")]
)
def test_an_opposite_is_no_slip_of_spelling(words):
    answers = {
        word: (f"With a very small training set the model {word} here", "") for word in words
    }
    assert group_answers(answers) == []


def test_a_notebooks_question_is_marked_without_the_course_at_hand(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.web.jobs.Publisher.note_change", lambda self: None)
    flags = {"grade": True, "solution": True, "grade_id": "why", "points": 2}
    source = [cell("Why smooth?", "markdown"), cell("Votes are averaged.", "markdown", **flags)]
    course = source_course(tmp_path / "course", source)
    cells = json.loads(notebook_text(course.exercise("lab")))["cells"]
    cells.insert(2, {"cell_type": "raw", "metadata": {}, "source": "In a <raw> cell"})
    write_files(tmp_path / "class", {"a.ipynb": notebook_of(*cells)})
    out = tmp_path / "out"
    call("batch", "lab", tmp_path / "class", "--out", out, "--course", course.root, "-j", 1)
    shutil.rmtree(course.root)
    assert "In a &lt;raw&gt; cell" in (out / "staff/a.html").read_text("utf-8")
    with Gradebook.edit(out) as book:
        secret = Accounts(book).new_link(Accounts(book).add("Ida", Role.INSTRUCTOR))
    with Site(out) as site:
        ida = Visitor(create_app(site), f"/sign-in/{secret}")
        path = ida.client.get(WHY.replace("toy", "lab") + "/next").location
        for part in ("Why smooth?", "In a <raw> cell", "Votes are averaged."):
            assert part in ida.text(path)
        ida.mark(path, points=2)
        for page in ("", "mistakes/", "rules", "settle", "index.html", "staff/a.html", "work/1"):
            ida.get(f"/e/lab/{page}")
        assert "Cannot find the course" in ida.text("/grade")
    assert marks_in(out, "lab")["a"].score == 2


def test_what_is_left_of_a_group_comes_last_and_unticked(bea, attempts):
    def groups():
        forms = bea.get(f"{WHY}/groups").text.split('class="card alike"')[1:]
        return [re.findall(r'name="member" value="([^"]*)" checked', form) for form in forms]

    blank, alike = groups()
    shown = [attempts[student] for student in ("dan", "eve", "fay")]
    bea.mark(f"{WHY}/groups", member=blank[:1], shown=shown, points=0)
    assert groups() == [alike, []]


def test_typed_points_say_that_they_replace_the_rubric(bea, why):
    bea.post(f"{WHY}/rubric/usual")
    bea.mark(why["ada"], rubric=[2], points=1.5)
    bea.mark(why["bob"], points=0)
    assert "gave 1.5 in place of the rubric" in bea.get("/e/toy/feedback/ada.html").text
    assert '0<span class="muted"> / 2' in bea.get("/e/toy/feedback/bob.html").text


def test_pages_tell_namesakes_apart_and_name_buttons(room, ida):
    with Gradebook.edit(room.out) as book:
        for student in ("ada", "bob"):
            enrolment = book.enrolments("toy")[student]
            enrolment.identity = replace(enrolment.identity, name="Sam Lee")
            book.put_enrolment("toy", replace(enrolment, on_roster=student == "ada"))
        book.note_ungraded("toy")
    groups = ida.text(f"{WHY}/groups")
    assert "Sam Lee (ada)" in groups and "Sam Lee (bob)" in groups and "(dan)" not in groups
    for path in ("settle", "index.html"):
        page = ida.text(f"/e/toy/{path}")
        assert "The same student as" in page and "grade decide" not in page
