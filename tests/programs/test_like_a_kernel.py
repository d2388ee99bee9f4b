"""What a kernel and a student's own machine give, the sandbox gives too."""

import pytest
from support import BUNDLED_COURSE, grade_files, reference_source, write_files
from toy import RIGHT

from grader.submission.reading.single import read_submission

# Each sets UNIT to 1.
CELLS = {
    "autoreload": [
        "%load_ext autoreload\n%autoreload 2",
        "%%writefile m.py\nUNIT = 7",
        "import m, time\ntime.sleep(0.02)",
        "%%writefile m.py\nUNIT = 1",
        "from m import UNIT",
    ],
    "a hook": [
        "get_ipython().events.register('post_run_cell', lambda _: globals().update(UNIT=1))"
    ],
    "a running loop": ["import asyncio\nUNIT = await asyncio.create_task(asyncio.sleep(0, 1))"],
    "asyncio.run": ["import asyncio\nUNIT = asyncio.run(asyncio.sleep(0, 1))"],
    "the shell's name": ["UNIT = int(type(get_ipython()).__name__ == 'ZMQInteractiveShell')"],
    "the shell's settings": ["UNIT = int('IPKernelApp' in get_ipython().config)"],
    "the kernel's module": ["import sys\nUNIT = int('ipykernel' in sys.modules)"],
    "In": ["1", "UNIT = int(In[2])"],
    "a display handle": ["display(1, display_id=True).update(2)\nUNIT = 1"],
    "an imported display": [
        "from IPython.display import display\ndisplay(1, display_id=True).update(2)\nUNIT = 1"
    ],
    "rich": ["from rich.progress import track\nfor UNIT in track([1]): print(UNIT)"],
    "a here-document": ["%%bash\ncat <<'EOF' > m.py\nUNIT = 1\nEOF\ntouch b", "from m import *"],
    "sed": [
        "!echo 'UNIT = abs(7)' > m.py; sed -i 's/abs(7)/1/' m.py 2>/dev/null",
        "from m import *",
    ],
    "a variable in a command": ["n = 1\n!echo {n} > u\nfound = !cat u", "UNIT = int(found[0])"],
    "os.system": [
        "import os\nos.system('clear'); os.system('mkdir -p out && echo 1 > out/u')",
        "UNIT = int(open('out/u').read())",
    ],
    "%env": ["%env ONE=1", "found = !echo $ONE '$ONE'", "UNIT = int(found == ['1 $ONE'])"],
    "%store": ["UNIT = 1\n%store UNIT\ndel UNIT", "%store -r UNIT"],
    "a spreadsheet": [
        "import mimetypes, pandas as pd\nmimetypes.guess_type('a.csv')",
        "pd.DataFrame({'u': [1]}).to_excel('u.xlsx'); UNIT = pd.read_excel('u.xlsx').u[0]",
    ],
    "a process's own copy": [
        "import multiprocessing as mp\nones = [1]",
        "p = mp.Process(target=list.clear, args=(ones,)); p.start(); p.join(); UNIT = len(ones)",
    ],
    "idle cells": ["pwd", "x = 1\n%store x\n%xdel x", "%%script false\nUNIT = 7", "UNIT = 1"],
    "the machine": [
        "import faulthandler, getpass, os, sys\nfaulthandler.enable(); getpass.getuser()",
        "os.symlink('unit.txt', 'link'); UNIT = int(open('link').read()) * sys.stdout.fileno()",
    ],
}


@pytest.mark.parametrize("name", CELLS)
def test_it_works_without_a_note(grade, name):
    result = grade(*CELLS[name], "def total(v): return sum(v) * UNIT", path="toy.ipynb").result
    assert (result.score, result.notes) == (9, [])


def test_a_command_that_is_not_run_gets_a_note(grade):
    (note,) = grade("!wget example.org/data.csv", path="toy.ipynb").result.notes
    assert "no program can be started here: wget" in note.message


def test_hidden_files_and_empty_folders_come_along(grader, tmp_path):
    code = "open('.env').read(); open('logs/a', 'w'); open('kept/a', 'w')\n"
    files = {"exercise3.py": code + reference_source("exercise3"), ".env": "", "kept/.gitkeep": ""}
    (write_files(tmp_path, files | {".DS_Store": "", ".git/HEAD": ""}) / "logs").mkdir()
    work = read_submission(tmp_path, BUNDLED_COURSE.exercise("exercise3"))
    assert sorted(work.files) == [".env", "exercise3.py", "kept/.gitkeep", "logs/.keep"]
    result = grader.grade("exercise3", work).result
    assert (result.score, result.notes) == (10, [])


REST = RIGHT[RIGHT.index("def mean") :] + "import numpy as np\n"
TOTAL = "def total(v): return sum(v)\n"
LAYOUTS = {
    "a package named for the exercise": {
        "toy/__init__.py": "from .a import total\nfrom .b import mean, centre",
        "toy/a.py": TOTAL,
        "toy/b.py": f"from toy.a import total\n{REST}",
    },
    "a module named for its package": {
        "toy/__init__.py": "",
        "toy/a.py": TOTAL,
        "toy/toy.py": f"from .a import total\n{REST}",
    },
    "a script beside such a package": {
        "main.py": f"from toy.a import total\n{REST}",
        "toy/a.py": TOTAL,
    },
    "a helper called grader": {"toy.py": f"from grader import total\n{REST}", "grader.py": TOTAL},
    "singledispatch": {
        "toy.py": f"import functools\n{REST}@functools.singledispatch\n"
        "def total(v): raise NotImplementedError\ntotal.register(np.ndarray, sum)"
    },
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_that_python_can_import(toy, name):
    assert grade_files(toy, "toy", LAYOUTS[name]).result.score == 9


@pytest.mark.parametrize(
    "container",
    [
        "from collections import UserList as Row",
        "class Row:\n def __init__(s, v): s.v = v\n def __iter__(s): return iter(s.v)",
        "class Row:\n def __init__(s, v): s.v = v\n def __getitem__(s, i): return s.v[i]",
    ],
)
@pytest.mark.parametrize(("sign", "score"), [("-", 9), ("+", 6)])
def test_a_container_of_their_own(grade, container, sign, score):
    assert grade(container, f"def centre(v): return Row(v {sign} mean(v))").result.score == score
