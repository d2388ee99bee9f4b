"""Sign-in, roles, forged requests, and students' content."""

import re
import sqlite3

import pytest
from staffroom import HOSTILE, WHY, Visitor, points_in, without_nonce

from grader.errors import UsageError
from grader.gradebook import Gradebook
from grader.web.accounts import Role
from grader.web.app import create_app
from grader.web.server import serve
from grader.web.site import Site

FOR_INSTRUCTORS = {
    *("export.form", "export.fill", "export.download", "marking.share", "mistakes.give_points"),
    *("mistakes.save", "runs.form", "runs.progress", "runs.upload", "runs.regrade", "runs.stop"),
    *("staff.listing", "staff.add", "staff.renew", "staff.withdraw"),
    *("platform.overview", "platform.register", "platform.tie_course", "platform.untie"),
    *("platform.refresh", "platform.resend", "platform.confirm", "platform.merge"),
    *("offers.listing", "offers.form", "offers.save", "offers.rebuild", "offers.switch"),
    *("offers.extra", "offers.receipts", "offers.file", "people.listing", "people.add"),
    *("people.links", "people.renew", "people.withdraw", "people.remove"),
}


@pytest.fixture
def routes(app, attempts):
    """Every route of staff's but the sign-in link: its endpoint, method and an address."""
    values = {"exercise": "toy", "key": WHY.rpartition("/")[2], "attempt": attempts["cyd"]}
    values |= {"student": "cyd", "number": 1, "place": 0, "name": "app.js"}
    urls = app.url_map.bind("")
    return [
        (rule.endpoint, method, urls.build(rule.endpoint, {a: values[a] for a in rule.arguments}))
        for rule in app.url_map.iter_rules()
        for method in rule.methods & {"GET", "POST"}
        if rule.endpoint != "staff.sign_in" and not rule.endpoint.startswith("launch.")
        if getattr(app.view_functions[rule.endpoint], "roles", ()) != (Role.STUDENT,)
    ]


def dump(room):
    with Gradebook.open(room.out) as book:
        return list(book.database.iterdump())


def test_a_stranger_gets_nothing(app, room, routes):
    before, stranger = dump(room), app.test_client()
    others = ["/sign-in/guess", "/gradebook.sqlite", "/nothing", "/e/toy"]
    for _, method, path in [*routes, *(("", "GET", path) for path in others)]:
        reply = stranger.open(path, method=method)
        assert reply.status_code == 401, path
        assert b"toy" not in without_nonce(reply).lower()
    assert dump(room) == before


def test_a_view_that_names_no_role_is_closed(app, link):
    app.add_url_rule("/new", "new", lambda: "open")
    Visitor(app, link).get("/new", expect=403)


def test_every_change_needs_this_sessions_token_and_our_origin(room, routes, ida, bea):
    before = dump(room)
    forged = [{}, {"X-CSRF-Token": bea.token}, {"X-CSRF-Token": "é"}]
    forged += [{"X-CSRF-Token": ida.token, "Origin": o} for o in ("http://localhost:1", "null")]
    for path in (path for _, method, path in routes if method == "POST"):
        for headers in forged:
            assert ida.client.post(path, headers=headers).status_code == 403, path
    for path in (path for _, method, path in routes if method == "GET"):
        assert ida.client.get(path).status_code in (200, 302, 404), path
    assert dump(room) == before


def test_an_assistant_is_kept_to_marking(routes, bea, ida):
    headers = {"X-CSRF-Token": bea.token}
    refused = {
        endpoint
        for endpoint, method, path in routes
        if endpoint != "staff.sign_out"
        and bea.client.open(path, method=method, headers=headers).status_code == 403
    }
    assert refused == FOR_INSTRUCTORS
    override = {"kind": "override", "student": "ada", "value": 1, "comment": "No"}
    bea.post("/e/toy/decide", 403, **override)
    bea.undo(ida.post("/e/toy/decide", **override), 403)


@pytest.mark.parametrize("host", ["evil.invalid", "127.0.0.1.evil.invalid", "localhost:1@a", ""])
def test_another_host_name_is_refused(ida, link, host):
    for path in ("/", link):
        reply = ida.client.get(path, environ_overrides={"HTTP_HOST": host})
        assert (reply.status_code, "Set-Cookie" in reply.headers) == (400, False)


def test_withdrawing_a_link_ends_its_sessions_and_keeps_its_marks(app, room, ida, bea, why):
    bea.mark(why["ada"], points=2)
    form = bea.form(why["bob"])
    ida.post("/staff/2/withdraw")
    bea.post(why["bob"], 401, **form, points=2)
    Visitor(app).get(bea.link, expect=401)
    ida.post("/staff/2/link")
    bea.get("/", expect=401)
    assert points_in(room.out) == {"ada": 2}
    ida.post("/staff/1/withdraw", 422)
    ida.post("/staff", 422, name=" bea ", role="instructor")


def test_a_session_ends_at_sign_out_and_with_time(app, link, ida, monkeypatch):
    other = Visitor(app, link)
    cookie = other.client.get(link).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    name, secret = cookie.split(";")[0].split("=")
    other.token = re.search(r'csrf-token" content="(\w+)', other.get("/").text)[1]
    other.post("/sign-out")
    other.client.set_cookie(name, secret)
    other.get("/", expect=401)
    ida.get("/")
    monkeypatch.setattr("grader.web.accounts.SESSION_SECONDS", -1)
    Visitor(app).get(link, expect=401)


def test_the_gradebook_holds_no_secret(app, room, link):
    secret = app.test_client().get(link).headers["Set-Cookie"].split(";")[0].split("=")[1]
    stored = "".join(dump(room))
    assert secret not in stored and link.removeprefix("/sign-in/") not in stored


def test_behind_a_proxy_cookies_and_links_are_for_tls(room, link):
    with Site(room.out, "https://marks.example.edu") as site:
        client, base = create_app(site).test_client(), {"base_url": "https://marks.example.edu"}
        cookie = client.get(link, **base).headers["Set-Cookie"]
        assert cookie.startswith("__Host-") and "Secure" in cookie
        token = re.search(r'csrf-token" content="(\w+)', client.get("/staff", **base).text)[1]
        headers = {"X-CSRF-Token": token, "Origin": base["base_url"]}
        reply = client.post(
            "/staff", data={"name": "B", "role": "assistant"}, headers=headers, **base
        )
        assert "https://marks.example.edu/sign-in/" in reply.json["result"]
    with pytest.raises(UsageError, match="https"):
        serve(room.out, 0, "Ida", print, url="http://marks.example.edu")


def test_every_page_escapes_students_text_under_a_strict_policy(routes, ida, why):
    ida.mark(why["cyd"], points=1, comment=HOSTILE)
    for _, method, path in routes:
        reply = ida.client.get(path)
        if method == "GET" and reply.mimetype == "text/html":
            policy = reply.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
            assert not re.search(r"script-src[^;]*(unsafe|self|\*)", policy)
            assert "<img src=x" not in reply.text and "<script>alert" not in reply.text
            assert reply.headers["Cache-Control"] == "no-store"


def test_a_students_file_is_never_a_page(ida, attempts):
    pdf, page = (ida.get(f"/e/toy/work/{attempts['fay']}/files/{n}") for n in range(2))
    assert (pdf.mimetype, pdf.data[:4]) == ("application/pdf", b"%PDF")
    assert (page.mimetype, page.text) == ("application/octet-stream", HOSTILE)
    assert page.headers["Content-Disposition"].startswith("attachment")
    assert page.headers["X-Content-Type-Options"] == "nosniff"
    for path in ("/export/..%2Fgradebook.sqlite", "/export/..", "/e/../staff/similar/a.html"):
        ida.get(path, expect=404)


def test_a_save_that_cannot_be_written_says_so_and_leaves_nothing(room, ida, why, monkeypatch):
    def fail(*arguments):
        add(*arguments)
        raise sqlite3.OperationalError("database or disk is full")

    add = Gradebook.add_decision
    with monkeypatch.context() as patch:
        patch.setattr(Gradebook, "add_decision", fail)
        assert "disk is full" in ida.mark(why["ada"], 503, points=2)["error"]
    assert points_in(room.out) == {}
    assert "0 of 6 marked" in ida.text(why["ada"])


@pytest.mark.parametrize("points", ["3", "-1", "nan", "1e0", "clear", "١٢"])
def test_bad_points_are_refused(room, ida, why, points):
    ida.mark(why["ada"], 422, points=points)
    assert points_in(room.out) == {}


def test_an_empty_or_odd_form_is_refused_clearly(routes, ida):
    odd = dict.fromkeys(["seen", "member", "number", "attempt", "line", "kind", "role"], "9" * 30)
    takes_no_field = ("staff.sign_out", "staff.renew", "runs.regrade", "offers.save")
    for endpoint, method, path in routes:
        if method == "POST" and endpoint not in takes_no_field:
            for data in ({}, odd):
                reply = ida.client.post(path, data=data, headers={"X-CSRF-Token": ida.token})
                assert reply.status_code in (200, 404, 409, 422), (path, reply.text)
    ida.post("/e/toy/decide", 413, kind="comment", student="ada", comment="a" * (2 << 20))
