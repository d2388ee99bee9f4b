"""Prints each speed target as a ratio measured in this one run. It needs Linux and an idle machine.

python benchmarks/speed.py [--only peers selfcheck notebook cores scale] [--size 200] [--seed 0]
"""

import argparse
import csv
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import peers
from classes import write_class
from measure import GRADE, ROOT, medians, seconds, seconds_and_megabytes, start
from workloads import LIKE_REAL, PYTORCH, SHORT, Workload

RUN_ALL = "import sys, nbclient, nbformat; nbclient.execute(nbformat.read(sys.argv[1], 4))"
Row = tuple[str, str, str, str]  # what, ratio, target, the figures behind it


def batch(source: Path, out: Path, jobs: int, load: Workload = SHORT) -> list:
    where = ["--course", load.course, "--out", out]
    return [*GRADE, "batch", load.exercise, source, *where, "--jobs", jobs]


def time_class(source: Path, cores: int = 1, load: Workload = SHORT) -> float:
    """From an empty folder, with the marks checked so that speed cannot come from skipping work."""
    out = source.with_name("out")
    shutil.rmtree(out, ignore_errors=True)
    taken = seconds(batch(source, out, cores, load), ROOT, cores)
    with (out / "grades.csv").open(encoding="utf-8-sig") as table:
        full = [float(row["score"]) == 10 for row in csv.DictReader(table)]
    if full != [number % 2 == 0 for number in range(len([*source.iterdir()]))]:
        raise SystemExit("Exactly the even-numbered students should have full marks.")
    return taken


def against_peers(work: Path, options: argparse.Namespace) -> Iterator[Row]:
    commands, seed = peers.install(options.peers), options.seed

    def compared(what: str, ours: float, peer: str, load: Workload, target: int) -> Row:
        timer = getattr(peers, f"time_{peer.lower()}")
        theirs = timer(commands, work / f"{peer} {what}", load, options.peer_size, seed)
        figures = f"{ours * 1000:.0f} ms against {theirs * 1000:.0f} ms each"
        return f"{what}, against {peer}", f"{theirs / ours:.1f}x", f">= {target}", figures

    loads = [(SHORT, options.size, 40), (LIKE_REAL, options.size // 2, 20)]
    loads += [(PYTORCH, options.size // 2, 20)] * bool(find_spec("torch"))
    for load, size, target in loads:
        ours = time_class(load.write(work / load.title / "class", size, seed), 1, load) / size
        for peer in ("nbgrader", "Otter"):
            yield compared(f"{size} {load.title}", ours, peer, load, target)
    ours = time_class(write_class(work / "files" / "class", options.size, ".py", seed))
    yield compared(f"{options.size} .py files", ours / options.size, "pytest", SHORT, 20)


def against_run_all(work: Path, options: argparse.Namespace) -> Iterator[Row]:
    (notebook,) = LIKE_REAL.write(work / "run-all", 1, options.seed).iterdir()
    check = [*GRADE, "exercise1", notebook, "--course", ROOT, "--html", work / "page.html"]
    ours, run_all = medians([check, [sys.executable, "-c", RUN_ALL, notebook]], work, rounds=5)
    what, figures = (
        "self-check of a notebook like a real one",
        f"{ours:.2f} s against {run_all:.2f} s",
    )
    yield f"{what}, against Run All", f"{ours / run_all:.2f}x", "<= 0.33", figures


def self_check(work: Path, options: argparse.Namespace) -> Iterator[Row]:
    course = work / "selfcheck"
    seconds([*GRADE, "init", course, "exercise3"], work)
    file = course / "exercises" / "exercise3" / "exercise3.py"
    right = (course / "solutions" / "exercise3" / "reference.py").read_text()
    baseline = [sys.executable, "-c", "import numpy, pytest"]
    seconds([*GRADE, "release", work / "handout"], course)
    for where, folder in (("a handout", work / "handout"), ("the course", course)):
        for what, source in (("right", right), ("wrong", right.replace("log2", "log"))):
            (folder / file.relative_to(course)).write_text(source)
            cold, imports = medians([[*GRADE, "exercise3"], baseline], folder)
            title = f"`grade exercise3` in {where}, cold, {what} answer"
            figures = f"{cold * 1000:.0f} ms against {imports * 1000:.0f} ms"
            yield title, f"{cold / imports:.2f}x", "<= 2", figures
    waits = []
    page = course / "feedback" / "exercise3.html"
    with start([*GRADE, "exercise3", "--watch"], course, stderr=subprocess.DEVNULL) as watcher:
        for number in range(11):
            time.sleep(0.53 if number else 2)
            began, mark = time.perf_counter(), f"save_number_{number}"
            file.write_text(f"{source}\n{mark} = 1\n")
            while mark not in page.read_text(encoding="utf-8") and watcher.poll() is None:
                time.sleep(0.003)
            waits.append(time.perf_counter() - began)
        watcher.terminate()
    wait = statistics.median(waits)
    yield "`--watch`, save to page", f"{wait / imports:.2f}x", "<= 1", f"{wait * 1000:.0f} ms"


def on_two_cores(work: Path, options: argparse.Namespace) -> Iterator[Row]:
    size = options.size
    source = SHORT.write(work / "cores" / "class", size, options.seed)
    rounds = [(time_class(source, 1), time_class(source, 2)) for _ in range(3)]
    one, two = map(statistics.median, zip(*rounds, strict=True))
    figures = f"{two:.1f} s against {one:.1f} s"
    yield f"two cores, {size} notebooks", f"{one / two:.2f}x", ">= 1.8", figures
    again = seconds(batch(source, source.with_name("out"), 2), ROOT, 2)
    figures = f"{again:.2f} s against {two:.1f} s"
    yield f"unchanged rerun, {size} notebooks", f"{again / two:.1%}", "<= 5%", figures


def at_scale(work: Path, options: argparse.Namespace) -> Iterator[Row]:
    runs = []
    for size in (500, 5000):
        source = SHORT.write(work / "scale" / "class", size, options.seed)
        runs.append(seconds_and_megabytes(batch(source, work / "scale" / "out", 2), ROOT))
        shutil.rmtree(work / "scale")
    (small, _), (large, megabytes) = runs
    yield (
        "5,000 against 500",
        f"{large / small:.1f}x",
        "<= 11",
        f"{large:.0f} s against {small:.1f} s",
    )
    yield "memory a job, 5,000", f"{megabytes / 2:.0f} MB", "< 500 MB", "all processes, two jobs"


def main() -> None:
    parts = {
        "peers": against_peers,
        "selfcheck": self_check,
        "notebook": against_run_all,
        "cores": on_two_cores,
        "scale": at_scale,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--peer-size", type=int, default=6, help="The submissions a peer grades.")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--peers", type=Path, default=ROOT / "build" / "peers")
    options = parser.parse_args()
    print("| What | Measured | Target | Figures |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as work:
        for name in options.only:
            for row in parts[name](Path(work), options):
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
