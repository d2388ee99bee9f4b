"""When work arrived, and marks that wait for a time."""

import pytest
from classroom import MEDIAN, call, timed
from toy import RIGHT

from grader.result import Status

DUE = ("deadline", "2026-10-02 20:00 UTC", "--penalty", "1")


def worksheet(*days):
    """For Ada and Bo, each with the day of their last submission."""
    rows = ["Identifier,Full name,Maximum Grade,Last modified (submission),Grade"]
    for number, (name, day) in enumerate(zip(("Ada", "Bo"), days, strict=False), 1):
        time = f"{day} October 2026, 9:00 AM" if day else "-"
        rows.append(f'Participant {number},{name},9,"{time}",')
    return "\n".join(rows)


def moodle(*codes):
    folders = ("Ada_1", "Bo_2")
    return {f"{f}_assignsubmission_file/toy.py": c for f, c in zip(folders, codes, strict=False)}


@pytest.mark.parametrize("order", [(1, 3, 5), (5, 3, 1), (1, 5, 3, 1)])
def test_going_back_to_earlier_files_on_moodle_counts_from_their_first_time(term, order):
    for day in order:
        term.download(moodle(MEDIAN if day == 3 else RIGHT), "--roster", term.table(worksheet(day)))
    term.decide(*DUE)
    assert term.scores() == {"1": "9"}
    assert len(call("attempts", term.out, "1").splitlines()) == 3


def test_an_old_download_with_a_fresh_worksheet_takes_no_mark_away(term):
    for day, code in ((1, MEDIAN), (2, RIGHT), (3, MEDIAN)):
        term.download(moodle(code), "--roster", term.table(worksheet(day)))
    assert term.rows()["1"]["status"] == "held"
    term.download(moodle(RIGHT + "# the real one"), "--roster", term.table(worksheet(3)))
    term.decide(*DUE)
    assert term.scores() == {"1": "8"}


def test_a_worksheet_that_is_newer_than_the_gradebook_holds_the_mark(term):
    term.download(moodle(MEDIAN), "--roster", term.table(worksheet(1, None)))
    term.decide(*DUE)
    fresh = worksheet(4, 4)
    assert list(term.export(fresh, expect=1)[1].values()) == ["", ""]
    assert "has no time" in term.download(moodle(RIGHT, RIGHT))
    assert list(term.export(fresh, expect=1)[1].values()) == ["", ""]
    assert list(term.export(worksheet(2, 2))[1].values()) == ["9", "9"]
    term.batch("--roster", term.table(fresh))
    assert list(term.export(fresh)[1].values()) == ["7", "7"]


@pytest.mark.parametrize("added", ["README.txt", "scratch.py"])
def test_a_late_file_that_changes_no_score_costs_nothing(term, added):
    term.download(timed("a", 1, RIGHT) | timed("a", 4, {"toy.py": RIGHT, added: "# notes"}))
    term.decide(*DUE)
    assert term.scores() == {"a": "9"}


def test_a_late_file_that_the_code_needs_is_late(term):
    code = RIGHT + "\ndef total(v):\n    return np.sum(v) + int(open('zero.txt').read())\n"
    term.download(timed("a", 1, code) | timed("a", 4, {"toy.py": code, "zero.txt": "0"}))
    term.decide(*DUE)
    assert term.scores() == {"a": "7"}


def test_a_time_received_stays_with_its_work(term):
    term.download({"a.py": MEDIAN})
    term.download({"a.py": RIGHT})
    term.decide(*DUE)
    term.decide("received", "a", "2026-10-04 10:00 UTC")
    term.decide("attempt", "a", 1)
    assert term.scores() == {"a": "6"}
    term.decide("received", "a", "2026-10-03 10:00 UTC")
    assert term.scores() == {"a": "5"}
    term.decide("attempt", "a", "clear")
    assert term.scores() == {"a": "7"}
    term.download({"a.py": RIGHT + "# later still"})
    assert term.rows()["a"]["status"] == "held"
    term.decide("received", "a", "2026-10-05 10:00 UTC")
    assert term.scores() == {"a": "6"}


def test_nobody_gets_0_for_being_missing_while_they_still_have_time(term):
    table = "Username,T Points Grade\na,\nb,\nc,\n"
    term.download({"a.py": RIGHT}, "--roster", term.table(table))
    term.decide("deadline", "2999-01-01 12:00 UTC")
    assert term.export(table, expect=1)[1] == {"a": "9", "b": "", "c": ""}
    term.decide("deadline", "2020-01-01 12:00 UTC")
    term.decide("extension", "b", "2999-01-01 12:00 UTC")
    assert term.export(table, expect=1)[1] == {"a": "9", "b": "", "c": "0"}


def test_a_grader_fault_in_the_earlier_attempt_does_not_make_the_code_late(term, pool, monkeypatch):
    submit = pool.submit

    def fail_on_the_first(message):
        done = submit(message)
        if b"README" not in message:
            done.result().record.result.status = Status.GRADER_FAULT
            done.result().record.result.tasks = []
        return done

    monkeypatch.setattr(pool, "submit", fail_on_the_first)
    term.download(timed("a", 1, RIGHT) | timed("a", 4, {"toy.py": RIGHT, "README.txt": "x"}))
    term.decide(*DUE)
    assert term.rows()["a"]["status"] == "held"
