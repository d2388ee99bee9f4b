import base64
import json
import re

import nbformat
import pytest
from ci.stand_ins import obeyed
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from grader.ci import classroom, classroom50, github, gradescope, wording
from grader.ci.summary import MOST_BYTES, summary
from grader.result import (
    Check,
    CheckStatus,
    Diagnosis,
    Evidence,
    Location,
    Note,
    Record,
    Result,
    Status,
    Task,
    format_points,
)
from grader.submission.files import Submission

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
PIECES = ["\n", "\r", "\u2028", " ", "```", "~~~", "::", "::error::", "##[error]", "%0A", ",", "x"]
PIECES += ["<img src=x>", "[a](b)", "\x1b[2J", "# ", "|", "\0", "😀"]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
worth = st.sampled_from([0, 0.1, 0.2, 1 / 3, 2 / 3, 1, 2.5, 7])
marks = st.lists(st.tuples(st.sampled_from([0, 0.85, 1 / 3, 1]), worth), min_size=1, max_size=8)


def task(share, worth, text="Wrong.", hidden=False, location=None):
    fields = dict.fromkeys(("call", "expected", "actual", "difference", "error", "printed"), text)
    check = Check(
        id="public/test",
        title="A check",
        hidden=hidden,
        status=CheckStatus.PASSED if share == 1 else CheckStatus.FAILED,
        score=share * worth,
        max_score=worth,
        message=text,
        evidence=None if hidden else Evidence(**fields),
    )
    return Task(name="f", score=check.score, max_score=worth, checks=[check], location=location)


def result(*tasks, **fields):
    totals = {"score": sum(t.score for t in tasks), "max_score": sum(t.max_score for t in tasks)}
    fields = {"exercise": "hw", "status": Status.GRADED, "file": "hw.py"} | totals | fields
    return Result(student="you", tasks=list(tasks), **fields)


def with_text_everywhere(text):
    place = Location(file=text, line=1, code=text)
    failed = task(0, 1, text, location=place)
    failed.diagnosis = Diagnosis(id="d", message=text)
    failed.checks[0].evidence.trace = [place]
    graded = result(failed, file=f"a{text}", notes=[Note(message=text, location=place)])
    return [graded, result(status=Status.UNREADABLE, message=f"a{text}")]


def annotate(results, files=None):
    submission = Submission(student="you", files=files or {})
    return github.annotations([(each, submission, "exercises/hw") for each in results])


def reported(results):
    """The reporter's own arithmetic: the points of its notice, of its table, and the maximum."""
    runners = [json.loads(base64.b64decode(text)) for text in classroom.outputs(results).values()]
    notice = sum(test["score"] for r in runners if r["max_score"] for test in r["tests"])
    table = sum(
        sum(test["status"] == "pass" for test in r["tests"]) / len(r["tests"]) * r["max_score"]
        for r in runners
    )
    return notice, table, sum(runner["max_score"] for runner in runners)


@quick
@given(marks)
@example([(0.85, 1)])
@example([(1, 0.1), (1, 0.2)])
def test_the_same_number_everywhere(marks):
    results = [result(*(task(*mark) for mark in marks))]
    score, most = format_points(results[0].score), format_points(results[0].max_score)
    assert f"## {score} / {most} on" in summary(results)
    assert f"\n{score} / {most} on" in github.log([Record(result=results[0])])
    assert reported(results) == (float(score), float(score), float(most))
    assert gradescope.results_json(results, "hidden")["score"] == float(score)
    assert classroom50.outputs(results)["summary"].startswith(f"{score} / {most} on")


@quick
@given(marks)
def test_classroom50_gets_whole_numbers_in_proportion(marks):
    graded = result(*(task(*mark) for mark in marks))
    report = classroom50.result_json([graded], {})
    for key, points in (("score", graded.score), ("max-score", graded.max_score)):
        assert report[key] == sum(test[key] for test in report["tests"])
        assert abs(report[key] - 100 * points) <= (0.5 if key == "max-score" else len(marks))
    for test, (share, worth) in zip(report["tests"], marks, strict=True):
        assert type(test["score"]) is type(test["max-score"]) is int
        assert 0 <= test["score"] <= test["max-score"]
        assert abs(test["score"] - 100 * share * worth) < 2
        assert share not in (0, 1) or test["score"] == share * test["max-score"]
    missing = result(status=Status.MISSING, max_score=graded.max_score)
    assert classroom50.result_json([missing], {})["max-score"] == report["max-score"]


@quick
@given(hostile)
@example("\n```\n<img src=x>\n::error::x\r##[error]x")
def test_student_text_stays_text(text):
    results = with_text_everywhere(text)
    page = MarkdownIt("commonmark").enable("table").render(summary(results))
    tame = MarkdownIt("commonmark").enable("table").render(summary(with_text_everywhere("x")))
    assert re.findall("<.*?>", page) == re.findall("<.*?>", tame)
    log = github.log([Record(result=each) for each in results])
    assert obeyed(log) == [] and "\x1b" not in log
    for annotation in annotate(results):
        shape = r"::error (file=[^,:\r\n]*,line=\d+,)?title=[^,:\r\n]*::[^\r\n]*"
        assert re.fullmatch(shape, annotation.command())
    assert classroom.outputs(results) == classroom.outputs(with_text_everywhere("x"))


def test_floods_stay_within_the_limits():
    results = [result(*[task(0, 1, "😀%\n" * 3000)] * 12, exercise=f"hw{n}") for n in range(4)]
    page = summary(results)
    assert MOST_BYTES / 2 < len(page.encode()) <= MOST_BYTES
    assert MarkdownIt().render(page).count("<h3>") == 4
    annotations = annotate(results)
    assert len(annotations) == 10
    assert [a.title[:3] for a in annotations[:4]] == ["hw0", "hw1", "hw2", "hw3"]
    message = annotations[0].command().split("::")[2].replace("%0A", "\n").replace("%25", "%")
    assert len(message.encode("utf-16-le")) <= 2 * 4096


def test_an_annotation_finds_the_line_in_a_notebooks_json():
    cells = [nbformat.v4.new_markdown_cell('"source": ['), nbformat.v4.new_code_cell("")]
    cells.append(nbformat.v4.new_code_cell("def f():\n    return 1 / 0\n"))
    text = nbformat.writes(nbformat.v4.new_notebook(cells=cells))
    graded = result(task(0, 1, location=Location(file="hw.ipynb", cell=3, line=2)), file="hw.ipynb")
    (annotation,) = annotate([graded], {"hw.ipynb": text.encode()})
    assert annotation.file == "exercises/hw/hw.ipynb"
    assert "return 1 / 0" in text.splitlines()[annotation.line - 1]


def test_only_work_that_loses_points_is_red():
    untouched = result(task(0, 1))
    untouched.tasks[0].checks[0].status = CheckStatus.NOT_ATTEMPTED
    green = [untouched, result(task(1, 1)), result(status=Status.MISSING, message="Nothing.")]
    assert not wording.is_red(green) and not annotate(green)
    assert classroom50.outputs(green)["status"] == "success"
    for red in (result(task(0, 0)), result(status=Status.UNREADABLE, message="Empty.")):
        assert wording.is_red([*green, red]) and annotate([*green, red])
        remaining = json.loads(base64.b64decode(classroom.outputs([*green, red])["remaining"]))
        assert remaining["status"] == "fail"


@pytest.mark.parametrize("visibility", gradescope.VISIBILITIES)
def test_gradescope_shows_hidden_checks_when_told(visibility):
    mixed = task(1, 1)
    mixed.checks += task(0, 2, "Advice.", hidden=True).checks
    mixed.diagnosis = Diagnosis(id="d", message="An idea.")
    report = gradescope.results_json([result(mixed)], visibility)
    public, hidden = report["tests"]
    assert (public["visibility"], hidden["visibility"]) == ("visible", visibility)
    assert "An idea." in hidden["output"] and "An idea." not in public["output"] + report["output"]
    assert {value for key, value in report.items() if key.endswith("format")} == {"text"}


def test_a_fault_is_no_zero():
    results = [result(task(1, 1)), result(status=Status.GRADER_FAULT, score=None, max_score=4)]
    assert not {"score", "tests"} & gradescope.results_json(results, "hidden").keys()
    assert summary(results).startswith("## No score")


def test_gradescope_gets_no_score_for_a_held_mark():
    result = Result(exercise="e", student="s", status=Status.GRADED, score=3, max_score=9)
    result.held = "A library is missing."
    payload = gradescope.results_json([result], "visible")
    assert "score" not in payload and "tests" not in payload
    assert "A library is missing." in payload["output"]
