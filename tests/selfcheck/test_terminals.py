"""Where the output goes, and the locale, change no outcome."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from sample_feedback import RIGHT
from support import run_grade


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


def test_any_name_is_graded_under_an_ascii_locale(course):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with zipfile.ZipFile(course.root / "class.zip", "w") as archive:
        archive.writestr("Zoë/means.py", "from 助手 import *")
        archive.writestr("Zoë/助手.py", RIGHT)
    for arguments in (
        ("batch", "means", "class.zip", "--out", "marks", "--unconfined"),
        ("decide", "comment", "marks", "Zoë", "Schön"),
    ):
        run = run_grade(*arguments, cwd=course.root, env=ascii_only)
        assert (run.returncode, run.stderr) == (0, "")
    assert "Zoë,,graded,4,4" in (course.root / "marks/grades.csv").read_text("utf-8")
    assert "Schön" in (course.root / "marks/feedback/Zoë.html").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("localedef"), reason="needs glibc")
def test_words_typed_in_latin_1_keep_their_letters(course, tmp_path):
    if subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de"]).returncode:
        pytest.skip("needs the locales' sources")
    typed = os.fsdecode("übung".encode("latin-1"))
    latin_1 = {"LOCPATH": str(tmp_path), "LC_ALL": "de", "PYTHONUTF8": "0"}
    assert "No exercise is called 'übung'" in run_grade(typed, cwd=course.root, env=latin_1).stderr
