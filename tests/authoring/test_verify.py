"""`grade verify` must itself be able to fail, in each of the ways that it promises."""

import re

import numpy as np
import pytest
from support import grade_source, run_grade, verdict_on, write_files
from toy import RIGHT, TASKS, toy_course

from grader.authoring.new import scaffold
from grader.authoring.verify.parts import Extent
from grader.authoring.verify.verdicts import require_verified, tried_before, verdicts
from grader.course import Course
from grader.judge.grader import Grader

MISTAKES, HIDDEN = "solutions/toy/mistakes.py+", "solutions/toy/test_hidden.py+"


def verify(folder, changes=None, with_kernel=False):
    course = toy_course(folder, changes)
    with Grader(course) as grader:
        return verdict_on(grader, "toy", 3, with_kernel)


def test_a_sound_exercise_has_no_problem_but_its_thin_spots_are_named(tmp_path):
    verdict = verify(tmp_path)
    assert verdict.problems == []
    assert any("write 4" in warning for warning in verdict.warnings)


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"solutions/toy/alternatives/a.py": RIGHT + "def mean(v): return 1"}, "it loses points"),
        ({"exercises/toy/toy.py": RIGHT}, "must score 0"),
        ({"exercises/toy/toy.py": "def totl(v): pass"}, "toy.py:1: it does not define total"),
        ({"exercises/toy/toy.py+": "def mean(v, w): pass"}, "toy.py:7: mean takes (v, w)"),
        ({"solutions/toy/reference.py+": "def centre(v): pass"}, "always returns None earns 3"),
        (
            {"exercises/toy/probes.py+": "bad = probe('mean')(lambda student: undefined)"},
            "probes.py:8: this probe fails on the reference",
        ),
        ({"exercises/toy/notes.txt": RIGHT}, "would receive a secret"),
        (
            {MISTAKES: '@mistake("total")\ndef rare(v): "R."; return sum(v) + (v[0] == 6)'},
            "rare keeps full marks",
        ),
        (
            {MISTAKES: '@mistake("total")\ndef twin(v):\n    "T."\n    return sum(abs(v))'},
            "no probe tells it from drops-sign",
        ),
        (
            {MISTAKES: '@mistake("total")\ndef four(v):\n    "F."\n    return sum(v[:3])'},
            "no probe of total tells it from the reference",
        ),
    ],
)
def test_each_kind_of_fault_is_found(tmp_path, changes, problem):
    assert any(problem in found for found in verify(tmp_path, changes).problems)


def test_a_mistake_that_passes_a_public_check_by_luck_is_a_thin_spot(tmp_path):
    public, code = [], "def total(v): return sum(v) if list(v) in {} else 99"
    with Grader(toy_course(tmp_path / "first")) as grader:
        for _ in range(2):
            check = grade_source(grader, "toy", code.format(public)).result.tasks[0].checks[0]
            public.append(eval(check.evidence.call, {"np": np, "total": np.ndarray.tolist}))
    lucky = code.format(public).replace("total(v):", 'lucky(v): "L.";')
    verdict = verify(tmp_path / "second", {MISTAKES: f'@mistake("total")\n{lucky}'})
    assert verdict.problems == []
    assert any(warning.startswith("lucky passes public/") for warning in verdict.warnings)


def test_an_answer_that_fails_only_under_a_later_seed_is_found(tmp_path):
    seen, code = [], "def total(v): return float(sum(v)) if list(v) in {} or len(v) != 4 else 99"
    with Grader(toy_course(tmp_path / "first")) as grader:
        while lost := _first_failing_call(grade_source(grader, "toy", RIGHT + code.format(seen))):
            seen.append(eval(lost, {"np": np} | dict.fromkeys(TASKS, np.ndarray.tolist)))
    changes = {"solutions/toy/alternatives/a.py": RIGHT + code.format(seen)}
    (problem,) = verify(tmp_path / "second", changes).problems
    assert "it loses points under seed 1" in problem


def _first_failing_call(record):
    checks = (check for task in record.result.tasks for check in task.checks)
    shown = (record.staff.hidden.get(check.id, check) for check in checks)
    return next((check.evidence.call for check in shown if check.evidence), None)


def test_an_answer_that_needs_over_a_tenth_of_the_time_is_named(tmp_path):
    busy = "import time\nbegan = time.process_time()\nwhile time.process_time() < began + {}: pass"
    slow = f"calls = []\ndef centre(v):\n    calls or exec({busy.format(0.3)!r}, {{}})\n"
    slow += "    calls.append(1)\n    return np.asarray(v) - mean(v)"
    changes = {
        "exercises/toy/exercise.toml+": "[rules]\ncpu_seconds = 1",
        "solutions/toy/alternatives/slow.py": RIGHT + slow,
    }
    verdict = verify(tmp_path, changes)
    assert verdict.problems == []
    assert any("slow.py needs over a tenth" in warning for warning in verdict.slow)


def test_a_demo_that_fails_in_a_real_kernel_is_found(tmp_path):
    changes = {"exercises/toy/toy.py+": "if __name__ == '__main__':\n    total([1]).nothing"}
    (problem,) = verify(tmp_path, changes, with_kernel=True).problems
    assert "with the reference filled in" in problem


def test_mutants_show_a_gap(tmp_path):
    untested = "def total(values):\n    return 0.0 if len(values) > 9 else float(np.sum(values))"
    toy_course(tmp_path, {"solutions/toy/reference.py+": untested})
    run = run_grade("verify", "--mutants", "--no-kernel", "--seeds", 1, cwd=tmp_path)
    assert run.returncode == 0
    assert "survivor: reference.py:13: 9  ->  10" in run.stdout
    assert "total(values) / len(values)" not in run.stdout


def test_a_broken_exercise_exits_3_with_file_and_line(tmp_path):
    toy_course(tmp_path, {"exercises/toy/exercise.toml+": "[rules]\ncpu_second = 3"})
    run = run_grade("verify", cwd=tmp_path)
    assert run.returncode == 3
    assert "exercise.toml:12: Object contains unknown field `cpu_second`" in run.stdout


def test_an_exercise_is_verified_again_only_after_a_change(tmp_path):
    course, extent = toy_course(tmp_path), Extent(seeds=1, with_kernel=False)

    def verified(**options):
        (verdict,) = verdicts([Course(course.root).exercise("toy")], extent, **options)
        return verdict.problems, any("nothing has changed" in line for line in verdict.proved)

    assert [verified(), verified(), verified(again=True)] == [([], False), ([], True), ([], False)]
    write_files(tmp_path, {"solutions/toy/alternatives/wrong.py": RIGHT.replace("sum", "max")})
    assert "loses points" in verified()[0][0] and "loses points" in verified()[0][0]


def test_a_release_rests_on_a_verification_that_went_at_least_as_far(tmp_path):
    exercises = toy_course(tmp_path).exercises()
    assert tried_before(exercises) == {}
    (slight,) = verdicts(exercises, Extent(seeds=1, with_kernel=False))
    assert tried_before(exercises) == {"toy": slight.recording}
    assert tried_before(exercises, Extent(with_kernel=False)) == {}
    thorough = Extent(seeds=9, with_kernel=False, with_mutants=True)
    list(verdicts(exercises, thorough))
    assert tried_before(exercises, Extent()) == {}  # no kernel has run it
    assert require_verified(exercises, with_kernel=False) == {"toy": slight.recording}
    assert tried_before(exercises, thorough)  # so no lesser one has run since
    write_files(tmp_path, {"solutions/toy/reference.py+": "# edited"})
    assert tried_before(exercises) == {}


def test_exercises_are_verified_side_by_side_and_reported_in_order(tmp_path):
    write_files(tmp_path, scaffold("one") | scaffold("two") | {"solutions/one/reference.py": "("})
    run = run_grade("verify", "--seeds", 1, "--no-kernel", cwd=tmp_path)
    assert re.findall(r"(?m)^\w+: \w+", run.stdout) == ["one: FAILED", "two: ok"]
    assert (run.returncode, run.stderr) == (3, "")
