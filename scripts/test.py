"""Installs Fairmark with its development tools and runs the tests. Arguments go to pytest."""

import sys

from environment import install, run

install("dev")
run("pytest", "--numprocesses=auto", "--dist=worksteal", *sys.argv[1:])
