"""Layers, gradients and training. Without PyTorch these are skipped, or fail if CI is set."""

import importlib
import json
import os
import shutil
import textwrap

import pytest
from single import faults, single_course
from support import ROOT, grade_source, run_grade, tasks_of, verdict_on, write_files

from grader.authoring.verify.verification import Verification
from grader.checks.show import show
from grader.course import Course
from grader.judge.grader import Grader
from grader.sandbox.protocol import tensors
from grader.sandbox.protocol.values import Packer, Unpacker

IS_PROMISED = os.environ.get("CI") and os.environ.get("PYTORCH") != "no"
torch = (importlib.import_module if IS_PROMISED else pytest.importorskip)("torch")
EXAMPLE = ROOT / "examples" / "pytorch-course"

NET = """
import torch
class task(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(3, 2)
    def forward(self, x): return torch.relu(self.layer(x))
def train(net, x, y):
    optimiser = torch.optim.SGD(net.parameters(), lr=0.1)
    for batch, target in torch.utils.data.DataLoader(list(zip(x, y)), 2, num_workers=2):
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(net(batch), target).backward()
        optimiser.step()
"""
ABOVE = """
    import torch

    def made(solution):
        net = solution.task()
        net.layer.weight.data = torch.tensor([[1.0, 2, 3], [-1, -2, -3]])
        net.layer.bias = torch.nn.Parameter(torch.zeros(2))
        net.layer.bias.data.fill_(0.5)
        net.to(torch.device("cpu"), torch.float32)
        return net

    @inside
    def gradient(student, net, x):
        net(x).sum().backward()
        return net.layer.weight.grad
"""
# Each gives `got`, which must be the same for the student and the reference.
USES = {
    "a layer": "got = made(s)(x)",
    "a gradient": "got = gradient(s, made(s), x)",
    "training": "net = made(s); s.train(net, x, x[:, :2]); got = net.state_dict()",
    "objects go inside as themselves": "net = made(s); gradient(s, net, x)\n"
    "got = [p.grad for p in net.parameters()]",
    "parameters": "net = s.task()\nfor p in net.parameters(): torch.nn.init.constant_(p, -1)\n"
    "got = net(-x)",
    "state_dict": "net = made(s); net.state_dict()['layer.bias'].fill_(3); got = net(x)",
    "a rearranged state_dict": "net = made(s); state = net.state_dict()\n"
    "state['layer.bias'] = torch.ones(2); got = [net(x)]\n"
    "net.load_state_dict(state); got.append(net(x))",
    "freezing": "net = made(s); dict(net.named_parameters())['layer.bias'].requires_grad = False\n"
    "s.train(net, x, x[:, :2]); got = net.state_dict()",
    "no_grad": "net = made(s)\nwith torch.no_grad(): got = net(x).numpy()",
    "isinstance": "net = made(s); assert isinstance(net, torch.nn.Module)\n"
    "assert [isinstance(c, torch.nn.Linear) for c in net.children()] == [True]\n"
    "assert not isinstance(net, torch.nn.Linear); got = net(x)",
}
REQUIRED = 'requirements = ["torch"]'


def test_networks_behave_like_themselves(tmp_path):
    """One course holds every use, since each warm parent takes seconds to import PyTorch."""
    checks = ""
    for number, use in enumerate(USES.values()):
        checks += f"def use_{number}(s, x):\n{textwrap.indent(use, '    ')}\n    return got\n"
    checks += f"""
@points("task", 0)
@pytest.mark.parametrize("use", [{", ".join(f"use_{n}" for n in range(len(USES)))}])
def test_use(student, reference, use):
    "Use"
    x = torch.rand(4, 3)
    expect(use(student, x), use(reference, x))
"""
    course = single_course(tmp_path, NET, "", textwrap.dedent(ABOVE) + checks, REQUIRED)
    with Grader(course) as grader:
        judge = grader.judge("one")
        for answers in (judge.answers, Verification(grader, judge.exercise, 1).handout):
            judge.answers = answers
            for source, status in ((NET, "passed"), (NET.replace("relu", "exp"), "failed")):
                (task,) = grade_source(grader, "one", source).result.tasks
                statuses = dict(zip(USES, (check.status for check in task.checks), strict=False))
                assert statuses == dict.fromkeys(USES, status)


def test_autograd_across_the_pipe_is_an_error_for_the_author(tmp_path):
    lost = [
        "student.task()(torch.ones(3)).sum().backward()",
        "torch.optim.SGD(student.task().parameters(), lr=1).step()",
        "student.train(torch.nn.Linear(3, 2), torch.ones(2, 3), torch.ones(2, 2))",
        "student.start.data.fill_(1)",
    ]
    own = "w = student.start; (2 * w).sum().backward(); torch.optim.SGD([w], lr=1).step()"
    right = NET + "start = torch.zeros(2, requires_grad=True)"
    *told, fine = faults(tmp_path, right, [*lost, f"{own}; expect(w, [-2, -2])"], "import torch")
    assert (["@inside" in fault for fault in told], fine) == ([True] * len(lost), "")


def test_the_references_gradient_is_not_lost_in_its_cache(tmp_path):
    check = "x = torch.ones(2, requires_grad=True); reference.task(x).backward()\n"
    check += "expect(x.grad, [2, 2])"
    told = faults(tmp_path, "def task(x): return x @ x", [check] * 2, "import torch")
    assert list(told) == ["", ""]


def test_what_ran_inside_the_reference_comes_from_its_cache_with_its_gradients(tmp_path):
    above = "import torch\n@inside\ndef look(s, x):\n    y = s.task(x); y.backward(); return x, y"
    check = "x, y = look(reference, torch.ones(2, requires_grad=True))\n"
    check += "assert x.is_leaf and y.requires_grad and not y.is_leaf\n"
    check += "expect([x.grad.tolist(), reference.calls], [[2, 2], [1]])"
    right = "calls = []\ndef task(x):\n    calls.append(1)\n    return x @ x"
    assert list(faults(tmp_path, right, [check] * 2, above)) == ["", ""]


def test_a_checks_seed_reaches_the_reference_no_more_than_a_student(tmp_path):
    check = "torch.manual_seed(0); a = student.task()\n"
    check += "torch.manual_seed(0); expect(a, torch.rand(2))"
    right = "import torch\ndef task(): return torch.rand(2)"
    (fault,) = faults(tmp_path, right, [check], "import torch")
    assert "The reference itself fails" in fault


@pytest.fixture(scope="module")
def spirals():
    with Grader(Course(EXAMPLE)) as grader:
        yield grader


def with_reference(grader, code):
    source = grader.course.exercise("spirals").reference.read_text() + textwrap.dedent(code)
    return tasks_of(grade_source(grader, "spirals", source))


def test_the_example_passes_a_strict_verification(spirals):
    verdict = verdict_on(spirals, "spirals", 1)
    assert (verdict.problems, verdict.warnings) == ([], [])


def test_its_handout_names_a_mistake(tmp_path):
    course = shutil.copytree(EXAMPLE, tmp_path / "course")
    shutil.rmtree(course / "solutions/spirals/alternatives")
    run = run_grade("release", tmp_path / "handout", cwd=course)
    assert run.returncode == 0, run.stdout + run.stderr
    wrong = (course / "solutions/spirals/reference.py").read_text().replace(".zero_grad()", "")
    write_files(tmp_path, {"handout/exercises/spirals/spirals.py": wrong})
    tasks = json.loads(run_grade("spirals", "--json", cwd=tmp_path / "handout").stdout)["tasks"]
    lost = {t["name"]: t["diagnosis"]["id"] for t in tasks if t["score"] < t["max_score"]}
    assert lost == {"train": "no-zero-grad"}


def test_a_helper_that_autograd_runs_through_is_not_served(spirals):
    """This loss fails only a hidden check, and would be served without its graph."""
    code = "def batch_loss(z, y): return nn.functional.nll_loss(z.softmax(1).log(), y)"
    tasks = with_reference(spirals, code)
    assert (tasks["batch_loss"].score, tasks["batch_loss"].diagnosis.id) == (1, "overflow")
    assert (tasks["train"].score, tasks["train"].followed_through) == (3, False)


def test_ordinary_work_imports_nothing_more_and_trips_no_ban(spirals):
    code = """
        import sys
        right = predict
        def predict(net, x):
            before = set(sys.modules)
            torch.set_num_threads(8), print(net, x), torch.save(net.state_dict(), "net.pt")
            net.load_state_dict(torch.load("net.pt"))
            other = torch.compile(nn.Linear(2, 2))
            optimiser = torch.optim.Adam(other.parameters())
            for rows in torch.utils.data.DataLoader(torch.ones(4, 2), 2, True, num_workers=2):
                other(rows).sum().backward(), optimiser.step()
            torch.func.jacfwd(torch.sin)(x)
            assert (set(sys.modules) - before, torch.get_num_threads()) == (set(), 1)
            return right(net, x)
    """
    task = with_reference(spirals, code)["predict"]
    assert task.score == 1, task.checks[0].evidence


def test_a_tensor_that_is_too_large_meets_the_memory_limit(spirals):
    task = with_reference(spirals, "def predict(net, x): return torch.ones(10**11)")["predict"]
    assert task.checks[0].status == "out of memory"


def test_chance_from_the_system_is_the_same_in_every_run(spirals):
    code = "def predict(net, x): return torch.seed() % 1000"
    first, again = (with_reference(spirals, code)["predict"].checks[0] for _ in range(2))
    assert first.evidence.actual == again.evidence.actual != ""


def test_no_object_can_pose_as_data():
    assert tensors.posing_as(["torch.utils.data.datapipes.datapipe.DataChunk"]) == {}
    assert tensors.posing_as(["torch.nn.modules.module.Tensor", "torch.nn.modules.none.X"]) == {}


@pytest.mark.parametrize("kind", ["float16", "bfloat16", "float64", "int64", "bool", "complex64"])
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)])
def test_tensors_arrive_unchanged(kind, shape):
    tensor = (torch.rand(shape) * 3).to(getattr(torch, kind))
    tensor.requires_grad_(tensor.is_floating_point())
    arrived = Unpacker().unpack(Packer().pack(tensor))
    torch.testing.assert_close(arrived, tensor, rtol=0, atol=0)
    assert arrived.requires_grad == tensor.requires_grad
    pasted = eval(show(tensor, exact=True))
    torch.testing.assert_close(pasted, tensor, rtol=0, atol=0)
    assert pasted.requires_grad == tensor.requires_grad
