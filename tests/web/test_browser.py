"""The real command, used in Chromium."""

import re
import socket
import time
from contextlib import ExitStack

import psutil
import pytest
from browser import PHONE, chromium, scrolls_sideways, signed_in
from classroom import Classroom, wait_until
from playwright.sync_api import expect
from staffroom import QUESTIONS, WHY, marks_in, points_in, serving, work
from support import run_grade

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def press(page, *keys):
    """Each argument is one key's name, or text to type. Then it waits for the page to settle."""
    for key in keys:
        (page.keyboard.press if re.fullmatch(r"[A-Z]\w+(\+\w+)?", key) else page.keyboard.type)(key)
    page.locator("body:not([data-busy])").wait_for()


def invite(page, name):
    page.goto("/staff")
    page.get_by_label("Name").fill(name)
    press(page, "Enter")
    return page.input_value("#link")


def test_two_assistants_mark_sixty_answers_in_two_keystrokes_each(browser, tmp_path):
    files = {p: c for n in range(60) for p, c in work(f"s{n}", f"Worth {n % 3} ({n})").items()}
    room = Classroom(tmp_path, files, QUESTIONS)
    room.batch()
    with serving(room.out) as (_, link), ExitStack() as stack:
        ida = stack.enter_context(signed_in(browser, link))
        pages = [stack.enter_context(signed_in(browser, invite(ida, n))) for n in ("Bea", "Cal")]
        ida.goto(f"{WHY}/next")
        ida.get_by_text("start with right").click()
        expect(ida.locator("#mark .item")).to_have_count(3)
        ida.get_by_text("All answers").click()
        ida.wait_for_url(f"**{WHY}/")
        for page in pages:
            page.goto(f"{WHY}/next")
        for page in pages * 30:
            worth = int(re.search(r"Worth (\d)", page.inner_text("#answer"))[1])
            press(page, f"{3 - worth}n")
        expect(pages[1].locator("#standing")).to_contain_text("Every answer is marked")
        assert points_in(room.out) == {f"s{n}": n % 3 for n in range(60)}
        wait_until(lambda: all(row["why"] for row in room.rows().values()))


def test_marking_by_keyboard_alone(browser, room, why):
    with serving(room.out) as (_, link), signed_in(browser, link) as page:
        page.goto(why["ada"])
        press(page, "agood", "Tab", "Tab", "2", "Enter")
        press(page, "1", "cnice and 1 short", "Escape", "o")
        expect(page.locator("#saved")).to_have_text("Saved")
        expect(page.locator(".file .cell").first).to_contain_text("larger steps")
        assert marks_in(room.out)["ada"].questions["why"].feedback == "good (+2)\nnice and 1 short"
        press(page, "p.5", "Enter", "n")
        assert points_in(room.out) == {"ada": 0.5}
        press(page, "u")
        assert (page.inner_text("#author"), page.inner_text("#total")) == ("Ada Alpha", "2")
        press(page, "h")
        assert "Ada" not in page.content()
        with page.expect_navigation():
            page.keyboard.press("w")
        press(page, "c", "ArrowDown", "Enter", "unused", "Control+Enter")
        expect(page.locator(".said")).to_have_text("unused")
        page.goto(f"{WHY}/groups")
        press(page, "p0", "Escape", "y")
        assert points_in(room.out) == {"ada": 2, "dan": 0, "eve": 0}
        page.goto("/e/toy/mistakes/")
        page.locator("#unnamed a").first.press("Enter")
        page.wait_for_url(re.compile(r"mistakes/\w+"))
        press(page, "cno cubes", "Control+Enter")
        assert marks_in(room.out)["bob"].taught[0].message == "no cubes"


def test_keys_typed_ahead_reach_the_answer_that_comes_unless_it_was_slow(browser, room, why):
    with serving(room.out) as (_, link), signed_in(browser, link) as page:
        page.clock.install()
        page.clock.pause_at(time.time() + 60)
        page.goto(why["ada"])
        held = []
        page.route("**/next?*", lambda route: held.append(route))
        for wait in (0, 5000):
            with page.expect_request("**/next?*"):
                page.keyboard.type("np2\n")
            page.clock.fast_forward(wait)
            wait_until(lambda: page.title() and held)
            held.pop().continue_()
            press(page)
            assert list(points_in(room.out).values()) == [2]
        assert "ada" not in points_in(room.out)
        assert "not applied" in page.inner_text("#toast")


def test_a_clash_is_shown_and_either_mark_can_be_kept(browser, room, why):
    with serving(room.out) as (_, link), signed_in(browser, link) as page:
        for student, choice in (("ada", "Keep theirs"), ("bob", "Replace it with mine")):
            page.goto(why[student])
            room.decide("written", student, "why", 1, "--by", "Cal")
            press(page, "p2", "Enter", "n")
            expect(page.locator("#failure")).to_contain_text("by Cal")
            assert page.url.endswith(why[student])
            page.get_by_text(choice).click()
            press(page)
        assert points_in(room.out) == {"ada": 1, "bob": 2}


def test_after_kill_9_what_was_saved_is_there_and_what_was_not_stays_typed(browser, room, why):
    with ExitStack() as stack:
        server, link = stack.enter_context(serving(room.out))
        page = stack.enter_context(signed_in(browser, link))
        page.goto(why["ada"])
        press(page, "p2", "Enter")
        assert page.inner_text("#saved") == "Saved"
        server.kill()
        server.wait()
        assert points_in(room.out) == {"ada": 2}
        press(page, "ca long thought", "Escape", "n")
        expect(page.locator("#failure")).to_contain_text("Not saved. The server cannot be reached.")
        assert page.input_value("[name=comment]") == "a long thought"
        with serving(room.out, port=re.search(r":(\d+)", link)[1]):
            page.get_by_text("Try again").click()
            expect(page.locator("#saved")).to_have_text("Saved")
    assert "a long thought" in room.page("ada")  # a server writes the reports as it stops


def test_a_term_from_an_empty_folder_to_the_export(browser, tmp_path):
    room = Classroom(tmp_path)
    room.out.mkdir()
    with serving(room.out, "--course", room.course) as (_, link), signed_in(browser, link) as page:
        page.get_by_text("Upload a download").click()
        page.set_input_files("[name=download]", sorted(room.source.iterdir()))
        page.get_by_role("button", name="Upload and grade").click()
        expect(page.locator("#run")).to_contain_text("3 students (3 graded)", timeout=120_000)
        page.goto("/e/toy/index.html")
        page.locator("#students").get_by_text("s002").click()
        page.locator("summary", has_text="Override").click()
        page.fill("#override [name=value]", "80")
        page.fill("#override [name=comment]", "On appeal")
        press(page, "Enter")
        expect(page.locator("#failure")).to_contain_text("above the maximum")
        page.fill("#override [name=value]", "8")
        press(page, "Enter")
        assert page.inner_text("#score") == "8 / 9"
        page.goto("/export")
        page.set_input_files("[name=table]", room.table("id,mark\ns001,\ns002,\ns003,\n"))
        page.fill("[name=column]", "mark")
        press(page, "Enter")
        with page.expect_download() as download:
            page.get_by_text("Download table.csv").click()
        assert download.value.path().read_text().split()[1:] == ["s001,9", "s002,8", "s003,6"]


def test_every_screen_fits_a_phone_labels_its_fields_and_runs_nothing_of_a_students(
    browser, room, why, attempts
):
    pages = ["", "mistakes/", "settle", "rules", "history", "index.html", "staff/cyd.html"]
    pages += ["term/cyd.html", "checks/cyd.html", "feedback/cyd.html", f"work/{attempts['cyd']}"]
    paths = [
        *(f"/e/toy/{page}" for page in pages),
        why["cyd"],
        why["fay"],
        f"{WHY}/",
        f"{WHY}/groups",
    ]
    unlabelled = (
        """fields => fields.filter(f => !f.labels.length && !f.ariaLabel).map(f => f.name)"""
    )
    with (
        serving(room.out) as (_, link),
        signed_in(browser, link, viewport=PHONE, color_scheme="dark") as page,
    ):
        for path in (*paths, "/grade", "/export", "/staff"):
            assert page.goto(path).ok
            assert not scrolls_sideways(page), path
            fields = page.locator("input:not([type=hidden]), select, textarea")
            assert fields.evaluate_all(unlabelled) == [], path


def test_it_listens_on_loopback_alone_and_refuses_clearly(room, tmp_path):
    with serving(room.out) as (server, link):
        sockets = [one for one in psutil.net_connections() if one.pid == server.pid]
        assert [one.laddr.ip for one in sockets] == ["127.0.0.1"]
        assert link.startswith("http://127.0.0.1:")
        assert (
            "Another `grade serve`"
            in run_grade("serve", room.out, "--port", 0, cwd=tmp_path).stderr
        )
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refusal = run_grade("serve", room.out, "--port", taken.getsockname()[1], cwd=tmp_path)
    assert (refusal.returncode, "--port" in refusal.stderr) == (2, True)
    assert "has no gradebook" in run_grade("serve", room.course, "--port", 0, cwd=tmp_path).stderr
