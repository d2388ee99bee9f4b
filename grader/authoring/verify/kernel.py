"""Runs notebooks in a real Jupyter kernel, which is the authority on what a notebook does."""

import ast
import copy
import sys
import tempfile
from pathlib import Path
from typing import Any, cast

import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from grader.course import Exercise
from grader.course.answers import reference_files
from grader.files import write_tree
from grader.submission import syntax

CELL_SECONDS = 300
NO_KEYBOARD = "StdinNotImplementedError"  # what `input` raises here, though not for a student


class _OwnKernel(AsyncKernelManager):
    """This interpreter, whatever kernels the machine has registered."""

    @property
    def kernel_spec(self) -> KernelSpec:
        launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        return KernelSpec(argv=[*launch, "--log-level=ERROR", "--HistoryManager.enabled=False"])


def execute(notebook: Any, folder: Path) -> Any:
    """A copy of the notebook with its outputs. A cell that raises does not stop the rest."""
    client = NotebookClient(
        copy.deepcopy(notebook),
        kernel_manager_class=_OwnKernel,
        timeout=CELL_SECONDS,
        allow_errors=True,
        shutdown_kernel="immediate",
        resources={"metadata": {"path": str(folder)}},
    )
    return client.execute()


def _beyond(reference: str, demo: str) -> str:
    """To run given code or a placeholder again would undo what the reference has made of it."""
    done = {ast.unparse(node) for node in syntax.parse(reference, is_cell=False)[0]}
    nodes = (node for node in syntax.parse(demo, is_cell=True)[0] if not _has_gaps(node))
    return "\n".join(text for text in map(ast.unparse, nodes) if text not in done)


def _has_gaps(node: ast.stmt) -> bool:
    is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
    return syntax.is_stub(node) or (is_definition and "NotImplementedError" in ast.unparse(node))


def notebook_problems(exercise: Exercise, notebook: Any) -> list[str]:
    """As handed out, only unwritten tasks may raise. With the reference filled in, nothing may."""
    v4: Any = nbformat.v4
    # The self-check cell needs the course around it, and has tests of its own.
    cells = [c for c in notebook.cells if c.cell_type == "code" and "from grader" not in c.source]
    defines = tuple(
        f"{opening}{task}{after}"
        for task in exercise.tasks
        for opening, after in (("def ", "("), ("class ", ":"), ("class ", "("), ("\n", " = "))
    )
    demos = [cell for cell in cells if not any(mark in f"\n{cell.source}" for mark in defines)]
    files = reference_files(exercise)
    reference = files.get(exercise.stub.name, b"").decode("utf-8-sig")
    solved = [reference, *(_beyond(reference, cell.source) for cell in demos)]
    sources = [*(cell.source for cell in cells), *solved]
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), exercise.data_files() | files)  # nothing confines a kernel
        run = execute(v4.new_notebook(cells=[*map(v4.new_code_cell, sources)]), Path(folder))
    problems = []
    for index, cell in enumerate(run.cells):
        as_handed_out = index < len(cells)
        for error in (output for output in cell.outputs if output.output_type == "error"):
            # A demo of unwritten work may fail in any way; the second pass proves it sound.
            is_unwritten = as_handed_out and (
                cells[index] in demos or error.ename == "NotImplementedError"
            )
            if not (is_unwritten or error.ename == NO_KEYBOARD):
                state = "as handed out" if as_handed_out else "with the reference filled in"
                opening = cell.source.strip().partition("\n")[0]
                problems.append(
                    f"{state}, the cell `{opening}` raises {error.ename}: {error.evalue}"
                )
    return problems


def errors_in_solution(exercise: Exercise) -> list[str]:
    """Those of a source notebook. Some notebooks show an error on purpose."""
    files, v4 = reference_files(exercise), cast(Any, nbformat.v4)
    notebook = v4.reads(files[exercise.notebook.name].decode())
    notebook.cells = [cell for cell in notebook.cells if "from grader" not in cell.source]
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), exercise.data_files() | files)
        cells = execute(notebook, Path(folder)).cells
    return [
        f"the cell `{cell.source.strip().partition(chr(10))[0][:60]}` raises {output.ename}: "
        f"{output.evalue[:200]}"
        for cell in cells
        for output in cell.get("outputs", ())
        if output.output_type == "error" and output.ename != NO_KEYBOARD
    ][:10]
