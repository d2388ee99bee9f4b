"""Prints the time of each kind of page that an instructor can reach by links in `grade serve`.

    python benchmarks/pages.py [--students 100 1000] [--keep DIR]

The class is model-written.
"""

import argparse
import html
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import requests
from marking import EXERCISE, write_course, write_download
from measure import GRADE, seconds, start


def kind_of(address: str) -> str:
    parts = urlsplit(address)
    path = re.sub(r"[\w-]*\d[\w-]*", "*", parts.path)
    return path + re.sub(r"=[^&]*", "", f"?{parts.query}").rstrip("?")


def visit_all(link: str) -> dict[str, tuple[float, float]]:
    """For one page of each kind, the milliseconds of a first visit and of a second."""
    with requests.Session() as browser:
        browser.trust_env = False
        home = browser.get(link).url
        times, due = {}, [home]
        for address in due:
            if kind_of(address) in times:
                continue
            taken = []
            for _ in range(2):
                began = time.perf_counter()
                reply = browser.get(address)
                taken.append(1000 * (time.perf_counter() - began))
            reply.raise_for_status()
            times[kind_of(address)] = taken[0], taken[1]
            targets = map(html.unescape, re.findall(r'<a [^>]*href="([^"#]+)', reply.text))
            found = (urljoin(reply.url, target) for target in targets)
            due += [each for each in found if urlsplit(each).netloc == urlsplit(home).netloc]
    return times


def time_pages(course: Path, students: int, scratch: Path) -> dict[str, tuple[float, float]]:
    if not course.exists():
        write_course(course)
        write_download(course / "download", students, 3)
        seconds([*GRADE, "batch", EXERCISE, "download", "--out", "marks"], course)
    out = shutil.copytree(course / "marks", scratch / f"marks{students}")
    command = [*GRADE, "serve", out, "--port", 0]
    with start(command, course, stdout=subprocess.PIPE, text=True) as server:
        try:
            return visit_all(next(line.strip() for line in server.stdout if "/sign-in/" in line))
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--keep", type=Path, help="where to keep the graded classes")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kept = (given.keep or Path(scratch)).resolve()
        columns = [time_pages(kept / str(n), n, Path(scratch)) for n in given.students]
    print("| Page |", *(f"{n} students: first, second visit |" for n in given.students))
    print("| --- " * (1 + len(columns)) + "|")
    for kind in sorted(columns[-1], key=columns[-1].get, reverse=True):
        cells = ("{:.0f} ms, {:.0f} ms |".format(*c[kind]) if kind in c else "|" for c in columns)
        print(f"| `{kind}` |", *cells)


if __name__ == "__main__":
    main()
