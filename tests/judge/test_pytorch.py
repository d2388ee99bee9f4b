"""Layers, gradients and training, where PyTorch is installed."""

import pytest
from single import single_course, verdicts

from grader.sandbox.protocol.values import Packer, Unpacker

torch = pytest.importorskip("torch")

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
CHECKS = {
    "a layer": ("expect(made(student)(x), made(reference)(x))", ("torch.relu", "")),
    "a gradient": (
        "expect(gradient(student, made(student), x), gradient(reference, made(reference), x))",
        ("self.layer(x))", "self.layer(x) * 2 - self.layer(x).detach())"),
    ),
    "training": (
        "nets = made(student), made(reference); y = x[:, :2]\n"
        "student.train(nets[0], x, y); reference.train(nets[1], x, y)\n"
        "expect(nets[0].state_dict(), nets[1].state_dict())",
        ("optimiser.zero_grad()", "pass"),
    ),
}


@pytest.mark.parametrize("name", CHECKS)
def test_right_and_wrong_networks(tmp_path, name):
    check, mistake = CHECKS[name]
    check = f"x = torch.rand(4, 3)\n{check}"
    course = single_course(tmp_path, NET, check, ABOVE, 'requirements = ["torch"]')
    assert verdicts(course, NET.replace(*mistake))[0].status == "failed"


@pytest.mark.parametrize("kind", ["float16", "bfloat16", "float64", "int64", "bool", "complex64"])
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)])
def test_tensors_arrive_unchanged(kind, shape):
    tensor = (torch.rand(shape) * 3).to(getattr(torch, kind))
    tensor.requires_grad_(tensor.is_floating_point())
    arrived = Unpacker().unpack(Packer().pack(tensor))
    torch.testing.assert_close(arrived, tensor, rtol=0, atol=0)
    assert arrived.requires_grad == tensor.requires_grad
