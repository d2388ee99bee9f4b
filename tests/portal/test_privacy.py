"""Nobody sees another's work, and nobody sees a hidden result before it is published."""

import pytest
from classroom import CUBES
from staffroom import WHY, Visitor, without_nonce
from students import FUTURE, TEAMS, upload
from toy import RIGHT

from grader.gradebook import Gradebook

OWN = {"assets.own_asset", "portal.home", "portal.exercise", "portal.handout", "portal.hand_in"}
OWN |= {"portal.attempt", "portal.stage", "portal.file", "portal.mark", "portal.ask"}
SHARED = {"reports.home", "staff.sign_out"}
# It passes every public check, and fails a hidden one in a way that has a name.
POSITIVE = RIGHT.replace("np.sum(values)", "np.abs(values).sum()")


def routes(app, number=1):
    """Every route that needs a sign-in: its endpoint, method and an address."""
    values = {"exercise": "toy", "key": WHY.rpartition("/")[2], "student": "ada", "place": 0}
    values |= {"number": number, "attempt": number}
    found, urls = [], app.url_map.bind("")
    for rule in app.url_map.iter_rules():
        values["name"] = "portal.js" if rule.endpoint in OWN else "app.js"
        if rule.endpoint != "staff.sign_in" and not rule.endpoint.startswith("launch."):
            path = urls.build(rule.endpoint, {name: values[name] for name in rule.arguments})
            found += [(rule.endpoint, method, path) for method in rule.methods & {"GET", "POST"}]
    return sorted(found, key=lambda route: route[0] == "staff.sign_out")


def ask(visitor, method, path):
    return visitor.client.open(path, method=method, headers={"X-CSRF-Token": visitor.token})


def all_seen(app, student):
    """All that they can fetch, and what a request for a regrade is answered with."""
    seen = {"ask": student.post("/my/toy/requests", 422, item="total", reason="Why?")}
    for number in range(1, 5):
        for _, method, path in routes(app, number):
            if method == "GET":
                reply = student.client.get(path)
                seen[path] = reply.status_code, without_nonce(reply)
    return seen


def dump(room):
    with Gradebook.open(room.out) as book:
        return list(book.database.iterdump())


def test_each_role_reaches_its_own_routes_and_no_others(app, room, ida, bea, ada, publish):
    ada.hand_in(RIGHT)
    publish("ada")
    ada.post("/my/toy/requests", item="why", reason="See my answer")
    before, stranger = dump(room), Visitor(app)
    assert {ask(stranger, *route[1:]).status_code for route in routes(app)} == {401}
    for staff in (bea, ida):
        assert {ask(staff, m, p).status_code for e, m, p in routes(app) if e in OWN} == {403}
    for endpoint, method, path in routes(app):
        if method == "POST":
            assert ada.client.post(path).status_code == 403, path
        if endpoint != "staff.sign_out":
            assert (ask(ada, method, path).status_code != 403) == (endpoint in OWN | SHARED), path
    assert dump(room) == before
    assert {endpoint for endpoint, _, _ in routes(app)} > OWN


@pytest.mark.parametrize("is_published", [False, True])
def test_another_student_sees_nothing_of_ones_work(
    app, ida, ada, bob, check, publish, is_published
):
    ada.hand_in(f"{CUBES}# private", "private.py")
    bob.hand_in(CUBES)
    ada.hand_in(f"{RIGHT}# private", "private.py")
    check()
    if is_published:
        publish("ada", "bob")
        ada.post("/my/toy/requests", item="why", reason="private")
        ida.post("/requests/1", answer="private")
    for student, is_hers in ((ada, True), (bob, False)):
        paths = (path for n in range(5) for _, method, path in routes(app, n) if method == "GET")
        pages = " ".join(student.client.get(p).text for p in paths if "handout" not in p)
        for sign in ("private", "Ada Ason"):
            assert (sign in pages) == is_hers


def test_nothing_that_a_student_sees_depends_on_hidden_checks_or_marks(app, room, ida, ada, check):
    ada.hand_in(CUBES)
    ada.hand_in(POSITIVE, more=[("## why\nBecause.", "answers.md")])
    check()
    before = all_seen(app, ada)
    assert "3 / 3" in ada.text("/my/toy/attempts/2")

    room.regrade()
    assert room.result("ada")["tasks"][0]["score"] < 3
    assert all_seen(app, ada) == before
    for kind, item, value in (
        *(("written", "why", 1), ("written", "curve", 0), ("override", "mean", 0)),
        *(("comment", "", "Poor"), ("bonus", "", 1), ("attempt", "", 1), ("excuse", "", "")),
    ):
        fields = {"kind": kind, "item": item, "value": value, "comment": "Because"}
        ida.post("/e/toy/decide", student="ada", **fields)
    ida.post("/e/toy/decide", kind="drop", item="centre")
    ida.post("/e/toy/decide", kind="question", item="extra", value=2)
    assert all_seen(app, ada) == before

    (room.course / "solutions/toy/test_hidden.py").write_text("raise ValueError('broken')")
    room.regrade(expect=3)
    assert all_seen(app, ada) == before


def test_publishing_shows_the_mark_and_withdrawing_hides_it_again(app, ida, ada, check, publish):
    ada.hand_in(POSITIVE)
    check()
    before = all_seen(app, ada)
    publish("ada")
    ida.post("/e/toy/decide", kind="comment", student="ada", value="Mind the sign")
    assert "Mind the sign" in ada.text("/my/toy/mark") and "9 / 12" in ada.text("/my")
    assert "[-1.5" not in ada.text("/my/toy/mark")
    ada.hand_in(RIGHT, expect=422)
    ada.post("/my/toy/requests", item="total", reason="It works")
    ida.post("/requests/1", answer="Not for negative numbers")
    ida.post("/hand-ins/toy/switch", to="withdraw")
    ada.hand_in(RIGHT, expect=422)  # she knows her hidden results
    ida.post("/hand-ins/toy", attempts=3)
    assert all_seen(app, ada) == before
    ada.hand_in(RIGHT)


def test_an_unsettled_mark_is_not_shown(ida, ada, publish):
    ada.hand_in(RIGHT)
    publish()
    ada.get("/my/toy/mark", expect=404)
    assert "not out yet" in ada.text("/my/toy") and "/ 12" not in ada.text("/my")
    assert "not shown: 1 of 3" in ida.text("/hand-ins/toy")


def test_no_zero_is_published_while_some_work_is_nobodys_on_the_list(room, ida, ada, publish):
    room.download({"a1.py": RIGHT}, "--roster", room.table("username,name\na1,A. Ason\n"))
    publish("a1")
    ada.get("/my/toy/mark", expect=404)
    assert "has the work of A. Ason" in ida.text("/hand-ins/toy")
    room.decide("merge", "a1", "ada")
    assert "11 / 12" in ada.text("/my/toy/mark") and ada.attempts() == ["counts"]


def test_a_running_extension_keeps_a_whole_teams_mark_back(ida, ada, bob, publish):
    ida.post("/people", roster=upload(TEAMS, "teams.csv"))
    ida.post("/hand-ins/toy", teams="list")
    ada.hand_in(POSITIVE)
    ida.post("/e/toy/decide", kind="extension", student="bob", value=FUTURE)
    publish("ada", "bob")
    for student in (ada, bob):
        student.get("/my/toy/mark", expect=404)
    assert 'id="hand-in"' in bob.get("/my/toy").text
    ida.post("/hand-ins/toy/switch", to="close")
    assert "9 / 12" in bob.text("/my/toy/mark")
