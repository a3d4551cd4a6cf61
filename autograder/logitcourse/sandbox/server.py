"""The kernel server: it imports the libraries once, then forks a kernel for each notebook.

It starts with an empty environment, loads no key and reads no student's work, so a kernel inherits nothing.
It is not `multiprocessing`'s fork server, which keeps the instructor's environment variables in each child's
memory, runs the caller's main script again, and cannot be used by forked workers once it has started.
It speaks JSON, a line at a time. In: its settings, then for each job a folder and what to import first.
Out: why it cannot confine (or null), then the process id of each kernel.
"""

import contextlib
import gc
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import threading
import traceback
from pathlib import Path

import numpy as np

from logitcourse.sandbox import confinement
from logitcourse.sandbox.kernels import REPORTS, STEPS, WORK
from logitcourse.sandbox.landlock import Rule
from logitcourse.sandbox.limits import Limits
from logitcourse.sandbox.shell import Shell
from logitcourse.sandbox.steps import Step


def serve(workspace: str, hidden: list[str], confined: bool, forking: bool, limits: Limits) -> None:
    replies = os.dup(1)
    os.dup2(2, 1)  # a library that prints must not be taken for a reply
    with contextlib.suppress(BrokenPipeError):  # the grader was killed; go on to clear up
        os.write(replies, json.dumps(confinement.obstacle() if confined else None).encode() + b"\n")
    shell, rules = Shell(limits), None
    if forking:
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Linux then clears up the kernels that have ended
    for folder, imports in map(json.loads, sys.stdin):
        if imports or (confined and not rules):
            _load(imports, shell)
            rules = confinement.library_rules(list(map(Path, [workspace, *hidden]))) if confined else None
        if not (forking and os.fork()):
            try:
                os.write(replies, f"{os.getpid()}\n".encode())
                os.close(replies)
                _be_kernel(Path(folder), shell, limits, rules)
            except BaseException:
                os.write(2, traceback.format_exc().encode())
            finally:
                os._exit(0)
    shutil.rmtree(workspace, ignore_errors=True)  # the grader was killed, and cannot


def _load(imports: list[str], shell: Shell) -> None:
    gc.disable()
    for source in imports:
        with contextlib.suppress(Exception):  # so will the cell that needs it fail, and that is reported
            exec(source, {})
    for step in (Step("show", "0"), Step("end")):
        shell.take(step)
    gc.freeze()  # or each kernel's garbage collector would touch, and so copy, all this memory
    gc.enable()


def _be_kernel(folder: Path, shell: Shell, limits: Limits, rules: list[Rule] | None) -> None:
    """Take the steps of the job in `folder`, and write a report on each."""
    steps = [Step(*step) for step in json.loads((folder / STEPS).read_bytes())]
    reports, work = (folder / REPORTS).open("ab", buffering=0), folder / WORK
    os.chdir(work)
    sys.path.append(str(work))  # for a module that the notebook writes
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(work)
    # An answer that draws without a seed still gets the same grade every time.
    random.seed(0)
    np.random.seed(0)
    encode = json.JSONEncoder().encode
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    sys.stdin = open(0, encoding="utf-8")  # noqa: SIM115
    if sys.platform == "linux":
        confinement.limit(limits)
    if rules is not None:
        confinement.confine(rules + confinement.work_rules(work))
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)

    reports.write(b"\n")  # ready: what goes wrong from here on may be the student's doing
    for step in steps:
        report = shell.take(step)
        # The grader checks too, but not after each step, so it could blame the wrong one.
        if excess := limits.excess(work, os.getpid(), threading.active_count()):
            report["fault"] = excess
        reports.write(encode(report).encode() + b"\n")
        if "fault" in report:
            break


if __name__ == "__main__":
    try:
        settings = json.loads(sys.stdin.readline())
        serve(**settings | {"limits": Limits(**settings["limits"])})
    except Exception:
        os.write(2, traceback.format_exc().encode())  # the shell has taken over sys.stderr
    os._exit(0)
