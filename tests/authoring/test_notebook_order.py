from nbclient import NotebookClient
from toy import toy_course

from grader.authoring.notebook import generate
from grader.authoring.verify.kernel import _OwnKernel


def test_run_all_reaches_the_check_before_any_task_is_written(tmp_path):
    demo = {"exercises/toy/toy.py+": "if __name__ == '__main__':\n    print(total([1]))"}
    notebook = generate(toy_course(tmp_path, demo).exercise("toy"))
    resources = {"metadata": {"path": str(tmp_path)}}
    NotebookClient(notebook, kernel_manager_class=_OwnKernel, resources=resources).execute()
    *_, check, demo = (cell for cell in notebook.cells if cell.cell_type == "code")
    assert "centre" in str(check.outputs)
    assert demo.outputs[0].ename == "NotImplementedError"
