"""A three-task course that a test can bend."""

import textwrap

from support import grade_source, write_files

from grader.course import Course
from grader.judge.grader import Grader

RIGHT = """
import numpy as np

def total(values):
    return float(np.sum(values))

def mean(values):
    return total(values) / len(values)

def centre(values):
    return np.asarray(values) - mean(values)
"""
CHECK = '''
@points("{task}", {worth})
def test_{task}(student, reference, random):
    """{task} of some numbers
    Advice on {task}."""
    agree(student.{task}, reference.{task}, [np.array({first}), random.rand(4).round(3)])
'''
HEADER = "import numpy as np\nimport pytest\n"
HEADER += "from grader import agree, expect, mistake, partial_credit, points, probe\n"
TASKS = ("total", "mean", "centre")
FILES = {
    "exercises/toy/exercise.toml": """
        title = "Toy"
        [tasks.total]
        points = 3
        [tasks.mean]
        points = 3
        uses = ["total"]
        [tasks.centre]
        points = 3
        uses = ["mean"]
    """,
    "exercises/toy/README.md": "# Toy\n\n## `total`\n\n## `mean`\n\n## `centre`\n",
    "exercises/toy/toy.py": "".join(f"def {t}(v):\n    raise NotImplementedError\n" for t in TASKS),
    "exercises/toy/test_public.py": HEADER
    + "".join(CHECK.format(task=task, worth=1, first=[1.0, 2.0]) for task in TASKS),
    "exercises/toy/probes.py": HEADER
    + "CASES = [*map(np.array, ([1., 2], [3., 5, 9], [-4., 1], [7., 0, 1], [6.], [2., 9, 3]))]\n"
    + "".join(f"{t} = probe('{t}', CASES)(lambda student, v: student.{t}(v))\n" for t in TASKS),
    "solutions/toy/reference.py": RIGHT,
    "solutions/toy/test_hidden.py": HEADER
    + "".join(CHECK.format(task=task, worth=2, first=[-1.5, 2.0, 8.0]) for task in TASKS),
    "solutions/toy/mistakes.py": HEADER
    + '''
@mistake("total")
def drops_sign(values):
    """Negative values count as positive."""
    return np.abs(values).sum()

@mistake("mean")
def median(values):
    """This is the median."""
    return np.median(values)
''',
}


def toy_course(folder, changes=None):
    """`changes` replaces files; a key that ends in `+` appends to one."""
    files = {name: textwrap.dedent(text) for name, text in FILES.items()}
    for name, text in (changes or {}).items():
        before = files.get(name[:-1], "") if name.endswith("+") else ""
        files[name.rstrip("+")] = before + textwrap.dedent(text)
    return Course(write_files(folder, files))


def grade_toy(folder, code="", changes=None, **options):
    with Grader(toy_course(folder, changes), **options) as grader:
        return grade_source(grader, "toy", RIGHT + textwrap.dedent(code))
