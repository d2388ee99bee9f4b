from datetime import datetime

from toy import RIGHT


def attempts(*days):
    """One student's files on Blackboard, a dict for each day."""
    return {
        f"HW_s1_attempt_2026-10-0{day}-12-00-00_{name}": content
        for day, files in enumerate(days, 1)
        for name, content in files.items()
    }


def test_the_latest_attempt_is_taken_whole_and_reported(load):
    found = load(attempts({"toy.py": RIGHT, "a.py": "1"}, {"toy.py": RIGHT + "#", "b.py": "2"}))
    assert found["s1"].files == {"b.py": b"2", "toy.py": RIGHT.encode() + b"#"}
    assert found["s1"].notes == ["Of 2 attempts, the latest was graded: 2026-10-02 12:00."]
    assert (found["s1"].received, found["s1"].ambiguities) == (datetime(2026, 10, 2, 12), [])


def test_a_later_report_stub_or_damaged_file_does_not_displace_work(load):
    later = {"report.pdf": "%PDF"}, {"toy.py": "def total(v): ..."}, {"toy.ipynb": "{"}
    submission = load(attempts({"toy.py": RIGHT}, *later))["s1"]
    assert (list(submission.files), submission.received.day) == (["toy.py"], 1)
    assert "that of 2026-10-01 12:00 was graded" in submission.ambiguities[0]


def test_each_exercise_finds_its_own_attempt(read, toy):
    (entry,) = read(attempts({"toy.py": RIGHT}, {"other.py": "def spread(v): return 1"})).entries
    assert [entry.load(e).received.day for e in (toy, toy.course.exercise("other"))] == [1, 2]


def test_the_same_files_sent_again_keep_their_first_time(load):
    submission = load(attempts({"toy.py": RIGHT}, {"toy (1).py": RIGHT, "r.pdf": "%PDF"}))["s1"]
    assert submission.received.day == 1


def test_a_helper_left_behind_in_an_earlier_attempt_is_flagged(load):
    main = "from tools import x\n" + RIGHT
    submission = load(attempts({"toy.py": main, "tools.py": "x = 1"}, {"toy.py": main + "#"}))["s1"]
    assert list(submission.files) == ["toy.py"]
    assert "imports tools.py" in submission.ambiguities[0]


def test_attempts_of_unknown_order_are_flagged(read):
    files = {f"1-2 - A B - 0{day}-10-2026 905 PM/toy.py": RIGHT for day in (1, 2)}
    assert "nor their order" in read(files).entries[0].identity.ambiguities[0]
