"""Time what a learner and an author wait for.

    python autograder/benchmarks/learning.py [--site]

Each notebook starts in a fresh kernel, which first imports what the notebook takes from other libraries. The
ratio is the time of numpy, pandas and our own imports together, over that of numpy and pandas alone.
"""

import compileall
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import nbformat
from jupyter_client.manager import run_kernel

import logitcourse
import polylogit
from logitcourse.files.paths import COURSE

COMMAND = [sys.executable, "-c", "from logitcourse.cli import main; main()"]
CALLS = ['check("disease-adjacent", [0.4, 1.7])', 'check("disease-adjacent", [1, 2])', 'hint("3.2")']
CALLS += ['practice("adjacent")', "progress()", "pictures.distribution([0.2, 0.5, 0.3])"]


@contextmanager
def kernel() -> Iterator[Callable[[str], float]]:
    """Gives a function that runs code, and returns the seconds that it took."""

    def seconds(code: str) -> float:
        start = time.perf_counter()
        reply = client.execute_interactive(code, output_hook=lambda _: None)["content"]
        assert reply["status"] == "ok", (code, reply)
        return time.perf_counter() - start

    with run_kernel(stderr=subprocess.DEVNULL) as client:
        seconds("STUDENT_ID = 'ab12'")
        yield seconds


def code_of(notebook: Path) -> list[str]:
    return [cell.source for cell in nbformat.read(notebook, 4).cells if cell.cell_type == "code"]


def command(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([*COMMAND, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def lab() -> float:
    """Until its server answers."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    start, options = time.perf_counter(), ["--no-browser", "--ip=127.0.0.1", f"--port={port}"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "lab", "mine", *options], **pipes) as server:
        next(line for line in server.stderr or [] if b"is running at" in line)
        server.kill()
        return time.perf_counter() - start


def main() -> None:
    for package in (logitcourse, polylogit):  # as pip does when it installs them
        compileall.compile_dir(package.__path__[0], quiet=1)
    command("release", "a2-regression", "--class-dir", "class")
    print(f"{'Notebook':42}ratio   seconds: numpy and pandas, other libraries, ours, rest of the cell")
    for notebook in [*sorted(COURSE.glob("*.ipynb")), *Path("class/release").glob("*/*.ipynb")]:
        cell = next((code for code in code_of(notebook) if "import " in code), "")
        imports = re.findall(r"^(?:from|import) .*", cell, re.MULTILINE)
        ours = [line for line in imports if re.match(r"from (logitcourse|polylogit)", line)]
        steps = ["import numpy, pandas", "\n".join(set(imports) - set(ours)), "\n".join(ours), cell]
        with kernel() as seconds:
            times = [seconds(step) for step in steps]
        print(f"{notebook.stem:42}{1 + times[2] / times[0]:5.2f}  ", *(f"{each:.2f}" for each in times))

    chapter = code_of(COURSE / "03-adjacent-categories.ipynb")
    with kernel() as seconds:
        seconds(chapter[0])
        time.sleep(2)  # the learner reads
        waits = {call: seconds(call) for call in CALLS}
    for name in ("03-adjacent-categories", "13-checking-a-model"):
        with kernel() as seconds:
            waits[f"Run All, {name}"] = sum(map(seconds, code_of(COURSE / f"{name}.ipynb")))
    waits |= {"lab, the first time": lab(), "lab, again": lab(), "build --check": command("build", "--check")}
    waits |= {"site": command("site")} if "--site" in sys.argv else {}
    print(*(f"{what:42}{taken:5.2f} s" for what, taken in waits.items()), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["LOGITCOURSE_PROGRESS"] = str(Path(folder, "progress.jsonl"))
        main()
