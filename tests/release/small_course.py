"""A small course with a function, a class and a variable to write, and every kind of secret."""

from support import write_files

from grader.course import Course

SEED = "9f2c4e7a1b8d3f60c5e2a7941d0b6e38"
SPREAD = '''\
def spread(values):
    """The mean distance from the median."""
    middle = np.median(values)  # not the mean
    distances = [abs(value - middle) for value in values]
    return float(sum(distances) / len(distances))
'''
SCALER = """\
class Scaler:
    def __init__(self, factor=1):
        self.factor = factor

    def apply(self, values):
        low, high = min(values), max(values)
        return [self.factor * (value - low) / (high - low) for value in values]
"""
LOAD = """\
def load_values(path="values.csv"):
    with open(path) as file:
        return np.array([float(line) for line in file if line.strip() and line != "x"])
"""
REFERENCE = f"import numpy as np\n\n\n{LOAD}\n\n{SPREAD}\n\n{SCALER}\n\nbest_k = 7\n"
STUB = f'''\
import numpy as np


{LOAD}

def spread(values):
    """The mean distance from the median."""
    raise NotImplementedError


class Scaler:
    def __init__(self, factor=1):
        self.factor = factor

    def apply(self, values):
        raise NotImplementedError


best_k = ...
'''
HIDDEN = '''\
@points("spread", 2)
def test_long(student, reference, random):
    """Many values"""
    agree(student.spread, reference.spread, [random.normal(-40, 3, n) for n in (31, 57)])
'''
MISTAKE = '''\
@mistake("spread")
def from_the_mean(values):
    """Your distances are from the mean."""
    return float(np.abs(np.asarray(values) - np.mean(values)).mean())
'''
ALTERNATIVE = """\
def spread(values):
    ordered, half = sorted(values), len(values) // 2
    return (sum(ordered[len(values) - half :]) - sum(ordered[:half])) / len(values)
"""
ORACLE = """\
def medians(values):
    ordered = sorted(values)
    return {ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]}
"""
HELD_OUT = "id,label\n101,cat\n102,dog\n103,cat\n104,emu\n"
FILES = {
    "course.toml": 'title = "Small course"\n',
    "exercises/stats/exercise.toml": """\
        title = "Statistics"
        [tasks.spread]
        points = 3
        [tasks.Scaler]
        points = 1
        [tasks.best_k]
        points = 1
    """,
    "exercises/stats/README.md": "# Statistics\n\n## `spread`\n\n## `Scaler`\n\n## `best_k`\n",
    "exercises/stats/stats.py": STUB,
    "exercises/stats/values.csv": "1\n2\n9\n",
    "exercises/stats/probes.py": """\
        from grader import as_number, probe

        @probe("spread", [([1, 2, 9],), ([0, 0, 1, 8],), ([5, 1, 1],)])
        def value(student, values):
            return as_number(student.spread(values))
    """,
    "exercises/stats/test_public.py": '''\
        from grader import agree, expect, points

        @points("spread", 1)
        def test_short(student, reference, random):
            """A few values"""
            agree(student.spread, reference.spread, [([1, 2, 9],), random.rand(5)])

        @points("Scaler", 1)
        def test_scaler(student, reference):
            """Scaling"""
            expect(student.Scaler(2).apply([1, 2, 5]), reference.Scaler(2).apply([1, 2, 5]))

        @points("best_k", 1)
        def test_k(student, reference):
            """The best k"""
            expect(student.best_k, reference.best_k)
    ''',
    "solutions/seed.txt": f"{SEED}\n",
    "solutions/stats/reference.py": REFERENCE,
    "solutions/stats/oracle.py": ORACLE,
    "solutions/stats/test_hidden.py": f"from grader import agree, points\n\n\n{HIDDEN}",
    "solutions/stats/mistakes.py": f"import numpy as np\nfrom grader import mistake\n\n\n{MISTAKE}",
    "solutions/stats/alternatives/halves.py": f"{REFERENCE}\n\n{ALTERNATIVE}",
    "solutions/stats/held_out.csv": HELD_OUT,
}
FROM_THE_MEAN = REFERENCE.replace("np.median", "np.mean")


def small_course(folder, changes=None):
    return Course(write_files(folder, FILES | (changes or {})))


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
