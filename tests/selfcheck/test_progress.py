from sample_feedback import RIGHT, STUB, SUMMED, write_course
from support import run_grade


def listed(course):
    return " ".join(run_grade(cwd=course.root, env={"COLUMNS": "300"}).stdout.split())


def hint(course, *arguments):
    return run_grade("hint", "means", *arguments, cwd=course.root)


def test_progress_follows_the_work(course, work):
    assert "means Means [bold] - / 4 not graded yet" in listed(course)
    work.write_text(SUMMED)
    run_grade("means", cwd=course.root)
    assert "2 / 4 in progress ○ more Means [bold] - / 4 after means Next: Fix `mean`." in listed(
        course
    )
    work.write_text(RIGHT)
    assert "2 / 4 changed since graded" in listed(course)
    run_grade("means", work, cwd=course.root)
    text = listed(course)
    assert "4 / 4 done" in text
    assert text.endswith("then run `grade more`.")


def test_a_prerequisite_comes_first_whatever_its_name(tmp_path):
    assert listed(write_course(tmp_path, ("b", "a"))).endswith("then run `grade b`.")


def test_another_persons_file_is_not_progress(course, tmp_path):
    (tmp_path / "means.py").write_text(RIGHT)
    assert run_grade("means", tmp_path / "means.py", cwd=course.root).returncode == 0
    assert "4 / 4" not in listed(course)


def test_a_damaged_record_counts_as_none(course):
    hint(course)
    (course.root / "feedback/.progress/means.json").write_bytes(b'{"result": \xff')
    assert "not graded yet" in listed(course)


def test_hints_come_one_at_a_time(course):
    first = hint(course).stdout
    assert ("Add them up." in first, "divide" in first) == (True, False)
    run_grade("means", cwd=course.root)
    second = hint(course).stdout
    assert "2/2  Then divide by `len(xs)`." in second
    assert "last hint" in second
    assert hint(course).stdout == second
    assert hint(course, "--step", 1).stdout == first


def test_the_hint_is_for_the_next_task_to_fix(course, work):
    work.write_text(RIGHT.split("\n\n\n")[0] + "\n\n\n" + STUB.split("\n\n\n")[1])
    run_grade("means", cwd=course.root)
    assert "Subtract." in hint(course).stdout


def test_hints_go_on_where_nothing_can_be_saved(course):
    (course.root / "feedback").write_text("a file in the way")
    assert "grade hint means mean --step 2" in hint(course).stdout


def test_an_unknown_task_is_a_wrong_call(course):
    run = hint(course, "median")
    assert (run.returncode, "It has: mean, centre." in run.stderr) == (2, True)
