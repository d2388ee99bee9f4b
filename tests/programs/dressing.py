"""Generates programs from a right answer to the toy exercise, in the ways that people write them.

Some of the dressings break the answer, and so plain Python or a kernel decides what is right.
"""

import random
import textwrap

from support import notebook_of

TOTAL = "def total(values):\n    return float(np.sum(values)) * UNIT"
MEAN = "def mean(values):\n    return total(values) / len(values)"
CENTRE = "def centre(values):\n    return np.asarray(values) - mean(values)"
# Each sets UNIT to 1, or seems to.
UNITS = [
    "UNIT = 1",
    "def UNIT():\n    return 1\nUNIT = UNIT()",
    "UNIT = 0\nfor sum in range(2):\n    UNIT += sum",
    "UNIT = 7\ndef set_up():\n    global UNIT\n    UNIT = 1\nset_up()",
    "UNIT = 7\nif __name__ == '__main__':\n    UNIT = 1",
    "UNIT = 1\nif __name__ == '__main__':\n    UNIT = 7",
    "UNIT = 1 if __name__ == '__main__' else 7",
    "globals()['UN' + 'IT'] = 1",
    'text = """\n%matplotlib inline\n!ls\n%time x\n"""\nUNIT = len(text) - 31',
    "UNIT = (8\n% 7)",
    "def scale(x: 1): pass\nUNIT = scale.__annotations__['x']",
    "open('unit.txt', 'w').write('1')\nUNIT = int(open('unit.txt').read())",
    "try:\n    import not_installed\n    UNIT = 7\nexcept ImportError:\n    UNIT = 1",
    "from concurrent.futures import ProcessPoolExecutor\n"
    "with ProcessPoolExecutor(2) as pool:\n    UNIT = max(pool.map(abs, [0, -1]))",
]
CELL_UNITS = [
    ["3 - 2", "UNIT = _"],
    ["UNIT = 1", "%timeit -n1 -r1 UNIT = 7"],
    ["UNIT = 1", "%%timeit -n1 -r1\nUNIT = 7"],
    ["%%capture caught\nprint(1)", "UNIT = int(caught.stdout)"],
    ["async def one():\n    return 1\nUNIT = await one()"],
    ["%env UNIT=1", "import os\nUNIT = int(os.environ['UNIT'])"],
    ["!mkdir -p made\n!echo 1 > made/unit", "UNIT = int(open('made/unit').read())"],
    ["%%writefile unit.py\nUNIT = 1", "%run unit.py"],
    ["UNIT = %time 1", "  UNIT *= 1"],
    [">>> UNIT = 1\n>>> UNIT"],
    ["from IPython import get_ipython\nUNIT = 1 if get_ipython() else 7"],
    ["UNIT = 7", "%reset -f", "import numpy as np\nUNIT = 1 + ('UNIT' in dir())"],
]
BINDINGS = [
    "{code}",
    "{code}\n{name} = (lambda f: lambda v: f(v))({name})",
    "def {name}(values):\n    raise NotImplementedError\n{code}",
    "if True:\n{indented}",
    "exec({code!r})",
    "def make():\n{indented}\n    return {name}\n{name} = make()\ndel make",
    "def {name}(values):\n    pass\nif __name__ == '__main__':\n{indented}",
]
CELL_BINDINGS = ["%%time\n{code}", "%%capture\n{code}", "%%capture unseen\n{code}"]
ENDINGS = [
    "print(mean(np.ones(3)))",
    "data = np.arange(3.0)\nfor _ in range(2):\n    data = centre(data)",
    "import matplotlib\nmatplotlib.use('agg')",
    "mean = mean(np.ones(3))",
    "len = 3",
    "import sys\nsys.exit(0)\ndef total(values):\n    return 0",
    "def main():\n    print(centre(np.ones(2)))\nif __name__ == '__main__':\n    main()",
]
CELL_ENDINGS = ["1 / 0\nUNIT = 7", "UNIT = 7\nUNIT +", "%matplotlib inline\n%timeit -n1 -r1 UNIT"]
HELPER = "def one():\n    return 1\n"
# The graded file's folder, its helper's path, and the code that imports `one` from there.
LAYOUTS = [
    ("", "helper.py", "from helper import one"),
    ("", "tools/numbers/unit.py", "from tools.numbers.unit import one"),
    ("", "fractions.py", "from fractions import one"),
    ("work/", "work/helper.py", "from helper import one"),
    ("work/", "helper.py", "import sys\nsys.path.append('..')\nfrom helper import one"),
    ("a/b/", "lib/h.py", "import sys\nsys.path.insert(0, '../../lib')\nfrom h import one"),
    ("", "src/helper.py", "import os\nos.chdir('src')\nfrom helper import one"),
    ("", "helper.py", "import importlib\none = importlib.import_module('helper').one"),
]
CELL_LAYOUTS = [("", "src/helper.py", "%cd src\nfrom helper import one"), ("", "h.py", "%run h")]


def generate(seed, is_notebook):
    """The path of the file to run, its cells, and all the files."""
    chance = random.Random(seed)

    def pick(plain, for_cells):
        return chance.choice(for_cells if is_notebook and chance.random() < 0.5 else plain)

    folder, helper, importing = pick(LAYOUTS, CELL_LAYOUTS)
    unit = pick([[code] for code in UNITS], CELL_UNITS)
    cells = ["import numpy as np", *unit, importing, "UNIT = UNIT * one()"]
    for code in (TOTAL, MEAN, CENTRE):
        name, indented = code[4 : code.index("(")], textwrap.indent(code, "    ")
        cells.append(pick(BINDINGS, CELL_BINDINGS).format(code=code, name=name, indented=indented))
    cells.append(pick(ENDINGS, CELL_ENDINGS))
    path = f"{folder}toy.{'ipynb' if is_notebook else 'py'}"
    text = notebook_of(*map(_cell, cells)) if is_notebook else "\n\n".join(cells) + "\n"
    return path, cells, {path: text, helper: HELPER}


def _cell(source):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}
