"""Prints each speed target as a ratio measured in this one run. It needs Linux and an idle machine.

python benchmarks/speed.py [--only peers selfcheck cores scale] [--size 200] [--seed 0]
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
from pathlib import Path

import peers
from classes import write_class
from measure import GRADE, ROOT, medians, seconds, seconds_and_megabytes, start

Row = tuple[str, str, str, str]  # what, ratio, target, the figures behind it


def batch(source: Path, out: Path, jobs: int) -> list:
    return [*GRADE, "batch", "exercise1", source, "--out", out, "--jobs", jobs]


def time_class(folder: Path, size: int, suffix: str, seed: int, cores: int = 1) -> float:
    """From an empty folder, with the marks checked so that speed cannot come from skipping work."""
    source, out = write_class(folder / "class", size, suffix, seed), folder / "out"
    taken = seconds(batch(source, out, cores), ROOT, cores)
    with (out / "grades.csv").open(encoding="utf-8-sig") as table:
        full = [float(row["score"]) == 10 for row in csv.DictReader(table)]
    if full != [number % 2 == 0 for number in range(size)]:
        raise SystemExit("Exactly the even-numbered students should have full marks.")
    return taken


def against_peers(work: Path, options: argparse.Namespace) -> Iterator[Row]:
    commands, size, seed = peers.install(options.peers), options.size, options.seed
    for what, suffix, target, peer in (
        ("notebooks, against nbgrader", ".ipynb", ">= 30", peers.time_nbgrader),
        (".py files, against pytest", ".py", ">= 20", peers.time_pytest),
    ):
        ours = time_class(work / f"ours{suffix}", size, suffix, seed)
        theirs = peer(commands, work / f"theirs{suffix}", size, seed)
        figures = f"{ours / size * 1000:.0f} ms against {theirs / size * 1000:.0f} ms each"
        yield what, f"{theirs / ours:.1f}x", target, figures


def self_check(work: Path, options: argparse.Namespace) -> Iterator[Row]:
    course = work / "selfcheck"
    seconds([*GRADE, "init", course, "exercise3"], work)
    file = course / "exercises" / "exercise3" / "exercise3.py"
    right = (course / "solutions" / "exercise3" / "reference.py").read_text()
    baseline = [sys.executable, "-c", "import numpy, pytest"]
    for what, source in (("right", right), ("wrong", right.replace("log2", "log"))):
        file.write_text(source)
        cold, imports = medians([[*GRADE, "exercise3"], baseline], course)
        figures = f"{cold * 1000:.0f} ms against {imports * 1000:.0f} ms"
        yield f"`grade exercise3`, cold, {what} answer", f"{cold / imports:.2f}x", "<= 2", figures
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
    for size in (options.size, 5 * options.size):
        one, two = (
            time_class(work / f"{size}-on-{cores}", size, ".ipynb", options.seed, cores)
            for cores in (1, 2)
        )
        figures = f"{two:.1f} s against {one:.1f} s"
        yield f"two cores, {size} notebooks", f"{one / two:.2f}x", ">= 1.8", figures
        folder = work / f"{size}-on-2"
        again = seconds(batch(folder / "class", folder / "out", 2), ROOT, 2)
        figures = f"{again:.2f} s against {two:.1f} s"
        yield f"unchanged rerun, {size} notebooks", f"{again / two:.1%}", "<= 5%", figures


def at_scale(work: Path, options: argparse.Namespace) -> Iterator[Row]:
    runs = []
    for size in (500, 5000):
        source = write_class(work / "scale" / "class", size, ".ipynb", options.seed)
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
        "cores": on_two_cores,
        "scale": at_scale,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--size", type=int, default=200)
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
