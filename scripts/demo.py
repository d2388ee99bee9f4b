"""Installs Fairmark and grades the sample class on the seven core exercises."""

from environment import install, run

install()
exercises = [f"exercise{number}" for number in range(1, 8)]
# The samples ship with the project, so they may also run where there is no confinement.
run("grader", "batch", *exercises, "examples/class", "--out", "graded", "--unconfined")
