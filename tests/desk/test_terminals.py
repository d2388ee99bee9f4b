"""Where the output goes, and the locale, change no outcome."""

import os
import subprocess
import sys

import pytest
from sample_feedback import RIGHT


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_reader_that_left_costs_neither_the_page_nor_the_exit_code(course, work, options):
    work.write_text(RIGHT)
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-P", "-m", "grader", "means", "--html", "page.html", *options]
    with open(writing, "wb") as pipe:
        run = subprocess.run(command, cwd=course.root, stdout=pipe, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (0, b"")
    assert (course.root / "page.html").is_file()
