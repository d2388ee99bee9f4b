"""Local stand-ins for a runner, GitHub and the package index."""

import os
import re
import subprocess
import sys
import sysconfig
import textwrap
import venv
from dataclasses import dataclass, field
from pathlib import Path

import yaml

LIBRARIES = sysconfig.get_path("purelib")
# pip reads its "no" options backwards: 0 turns build isolation off.
OFFLINE = {
    "PIP_NO_DEPS": "1",
    "PIP_NO_BUILD_ISOLATION": "0",
    "PIP_NO_INDEX": "1",
    "PIP_NO_COMPILE": "0",
}
GH = """
    import os, subprocess, sys
    hub, (_, verb, *arguments) = os.environ["STAND_IN_HUB"], sys.argv[1:]
    if verb == "list":
        print(*sorted(os.listdir(os.path.join(hub, arguments[-1]))), sep="\\n")
    else:
        name, folder, _, *options = arguments
        url = "file://" + os.path.join(hub, name)
        sys.exit(subprocess.run(["git", "clone", *options, url, folder]).returncode)
"""


def clean_environment():
    """Without whatever a real runner has set, if these tests run on one."""
    names = (name for name in os.environ if not name.startswith(("GITHUB_", "RUNNER_", "GIT_")))
    return {name: os.environ[name] for name in names} | OFFLINE


def program(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable}\n{textwrap.dedent(source)}")
    path.chmod(0o755)


def python_without_grader(folder):
    """A new environment that sees the running one's libraries. Returns its `bin`."""
    venv.create(folder, symlinks=True)
    (next(folder.glob("lib/*/site-packages")) / "libraries.pth").write_text(LIBRARIES)
    return folder / "bin"


def git(*arguments, cwd):
    settings = ["user.name=s001", "user.email=s001@example.org", "init.defaultBranch=main"]
    options = [word for setting in settings for word in ("-c", setting)]
    return subprocess.run(
        ["git", *options, *map(str, arguments)],
        cwd=cwd,
        env=clean_environment() | {"GIT_CONFIG_GLOBAL": os.devnull},
        check=True,
        capture_output=True,
        text=True,
    ).stdout


def commit(folder):
    for arguments in (["init"], ["add", "-A"], ["commit", "--allow-empty", "-m", "Work"]):
        git(*arguments, cwd=folder)


@dataclass
class Job:
    code: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)


def run_job(workflow, checkout, tools, temp, context=None, only=None, **variables):
    """Runs the workflow's shell steps, or the one named, until one fails."""
    temp.mkdir()
    files = {"GITHUB_STEP_SUMMARY": temp / "summary", "GITHUB_OUTPUT": temp / "output"}
    for path in files.values():
        path.touch()
    environment = clean_environment() | {name: str(path) for name, path in files.items()}
    environment |= {"RUNNER_TEMP": str(temp), "PATH": f"{tools}:{os.environ['PATH']}", **variables}
    (steps,) = (job["steps"] for job in yaml.safe_load(workflow.read_text())["jobs"].values())
    job = Job()
    for step in steps:
        if "run" not in step or only not in (None, step["name"]):
            continue
        own = {name: _evaluate(text, context) for name, text in step.get("env", {}).items()}
        done = subprocess.run(
            ["bash", "-e", *(["-o", "pipefail"] if "shell" in step else []), "-c", step["run"]],
            cwd=checkout,
            env=environment | own,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        job.code, job.log = done.returncode, job.log + done.stdout
        if job.code:
            break
    job.summary = files["GITHUB_STEP_SUMMARY"].read_text(encoding="utf-8")
    job.outputs = outputs_in(files["GITHUB_OUTPUT"])
    return job


def _evaluate(expression, context):
    names = re.fullmatch(r"\$\{\{ (.*) }}", expression)[1].split(" || ")
    return next(filter(None, (context[name] for name in names)), "")


def outputs_in(path):
    return dict(line.split("=", 1) for line in Path(path).read_text().splitlines())


def obeyed(log):
    """The lines that the runner would take for commands, old style or new."""
    commands, token = [], None
    for line in re.split(r"\r\n?|\n", log):
        if token:
            token = None if line == f"::{token}::" else token
        elif line.startswith("::stop-commands::"):
            token = line.removeprefix("::stop-commands::")
        elif line.lstrip().startswith("::") or "##[" in line:
            commands.append(line)
    assert token is None
    return commands
