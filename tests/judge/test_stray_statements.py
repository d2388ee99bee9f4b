"""What has no bearing on an answer costs it nothing."""

import pytest
from support import grade_files, grade_source, notebook_of, reference_source

RIGHT = reference_source("exercise3")


@pytest.mark.parametrize(
    "names", ["Gone, Counter, defaultdict", "Counter, Gone as other, defaultdict, AlsoGone"]
)
def test_a_name_that_a_library_dropped_does_not_cost_the_others(grader, names):
    source = RIGHT.replace("import Counter, defaultdict", f"import {names}")
    result = grade_source(grader, "exercise3", source).result
    (note,) = result.notes
    assert result.score == 10
    assert "cannot import name 'Gone'" in note.message
    assert note.location.code == f"from collections import {names}"


@pytest.mark.parametrize("annotation", ["List[int]", "np.float", "torch.Tensor"])
def test_an_annotation_that_cannot_be_evaluated_costs_nothing(grader, annotation):
    source = RIGHT.replace("def entropy(labels):", f"def entropy(labels: {annotation}):")
    source += """
import dataclasses, typing

@dataclasses.dataclass
class Split:
    count: typing.ClassVar[int] = 0
    column: int

assert [field.name for field in dataclasses.fields(Split)] == ["column"]
"""
    result = grade_source(grader, "exercise3", source).result
    assert (result.score, result.notes) == (10, [])


def test_clearing_the_session_for_a_later_demo_costs_nothing(grader):
    files = {"exercise3.ipynb": notebook_of(RIGHT, "%reset -f", "x = 1")}
    assert grade_files(grader, "exercise3", files).result.score == 10


@pytest.mark.parametrize(
    "demo",
    [
        "sum = 0",
        "for len in [1]: pass",
        "range, zip = (0, 1), 2",
        "entropy = entropy(np.array([0, 1]))",
        "from scipy.stats import entropy\nprint(entropy([1, 1]))",
    ],
)
def test_a_demo_may_take_the_name_of_a_builtin_or_a_task(grader, demo):
    result = grade_source(grader, "exercise3", f"{RIGHT}\n{demo}").result
    assert (result.score, ["another meaning" in n.message for n in result.notes]) == (10, [True])


def test_a_builtins_name_that_tasks_rely_on_keeps_its_value(grader):
    source = RIGHT.replace("math.log2(total / count)", "pow(total / count, bin)")
    source += "\nbin = 2\npow = math.log"
    assert grade_source(grader, "exercise3", source).result.score == 10


def test_work_that_loses_by_its_name_is_listed(grader):
    old = RIGHT.replace("log2", "log")
    files = {"exercise3_old.py": old, "final.py": RIGHT, "demo.py": "print(entropy([0]))"}
    record = grade_files(grader, "exercise3", files)
    assert record.result.file == "exercise3_old.py"
    assert [remark.split()[0] for remark in record.staff.ambiguities] == ["final.py"]
    files = {"exercise3.py": "from final import *", "final.py": RIGHT}
    record = grade_files(grader, "exercise3", files)
    assert (record.result.score, record.staff.ambiguities) == (10, [])


@pytest.mark.parametrize("module", ["core", "src.core"])
@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("import no_such_library", "no_such_library"),
        ("data = open('C:/Users/me/data.csv')", "FileNotFoundError"),
        ("input()", "no keyboard"),
        ("raise SystemExit", "SystemExit"),
    ],
)
def test_a_helper_modules_failing_statement_is_passed_over(grader, module, statement, cause):
    files = {
        "exercise3.py": f"from {module} import entropy, information_gain, best_split",
        f"{module.replace('.', '/')}.py": f"# first\n{statement}\n{RIGHT}",
    }
    result = grade_files(grader, "exercise3", files).result
    (note,) = result.notes
    assert result.score == 10
    assert cause in note.message
    assert (note.location.file, note.location.line) == ("core.py", 2)
