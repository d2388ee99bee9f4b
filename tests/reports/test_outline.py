from sample_feedback import check_of, record_of, task_of

from grader.reports.outline import Outline, evidence_rows
from grader.result import Diagnosis, Evidence, Location, Note

PLACE = Location(file="means.py", line=3, code="1 / 0")


def outline_of(*tasks, **fields):
    return Outline(record_of(*tasks, **fields).result)


def test_a_failure_with_a_counterexample_leads():
    shown = check_of(evidence=Evidence(call="mean([1])"))
    task = outline_of(task_of("mean", check_of("passed"), check_of(hidden=True), shown)).tasks[0]
    assert task.lead is shown
    assert [check.hidden for check in task.other_failures] == [True]
    assert task.tally == "1 of 3 checks passed"


def test_begun_work_comes_before_unwritten_work():
    outline = outline_of(task_of("a", check_of("not attempted")), task_of("b", check_of()))
    assert outline.next_step == "Fix `b`."


def test_the_root_of_a_chain_of_helpers_comes_first():
    outline = outline_of(
        task_of("a", check_of("not attempted")),
        task_of("b", check_of("not attempted"), broken_helpers=["a"]),
        task_of("c", check_of(), broken_helpers=["b"]),
    )
    assert outline.next_step == "Write `a`."


def test_a_task_that_fails_for_its_helper_only_points_there():
    blame = Diagnosis(id="broken-helper", message="It calls `a`.")
    tasks = task_of("a", check_of()), task_of("b", check_of(), broken_helpers=["a"])
    tasks[1].diagnosis = blame
    waiting = outline_of(*tasks).tasks[1]
    assert (waiting.state, waiting.remark, waiting.diagnosis) == ("waiting", blame.message, "")


def test_one_error_is_one_complaint():
    crash = check_of("error", evidence=Evidence(error="ZeroDivisionError", trace=[PLACE]))
    notes = [Note(message="ZeroDivisionError", location=PLACE), Note(message="Another matter")]
    outline = outline_of(task_of("a", crash), task_of("b", crash), notes=notes)
    assert [task.state for task in outline.tasks] == ["failed", "waiting"]
    assert outline.notes == notes[1:]


def test_wrong_values_in_two_tasks_are_two_complaints():
    wrong = check_of(evidence=Evidence(actual="1"))
    outline = outline_of(task_of("a", wrong), task_of("b", wrong))
    assert [task.state for task in outline.tasks] == ["failed", "failed"]


def test_a_public_score_never_claims_more():
    outline = outline_of(task_of("a", check_of("passed")), public_only=True, hidden_points=2.5)
    assert outline.next_step == "Every public check passes."
    assert "public checks only. 2.5 more points" in outline.scope


def test_a_difference_that_repeats_both_values_is_dropped():
    evidence = Evidence(expected="1.0", actual="2.0", difference="Expected 1.0, got 2.0.")
    assert evidence_rows(check_of(evidence=evidence)) == [("Expected", "1.0"), ("Actual", "2.0")]
