"""Time `logitcourse grade` beside stock nbgrader.

    python autograder/benchmarks/grading.py [ASSIGNMENT]... [--students 30] [--large 1000]

Each tool is timed as a whole command, from its start to its last feedback page. The simulated students ran
and saved their notebooks, and every third one made a known mistake. logitcourse also grades the same class
with its outputs cleared, so that every notebook must be run, and a large class.
"""

import argparse
import compileall
import csv
import os
import platform
import random
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import nbformat
import psutil
from nbgrader.api import Gradebook

import logitcourse
import polylogit
from logitcourse.assignment import Assignment, read_notebook
from logitcourse.checking.plain import show, to_plain
from logitcourse.classroom.release import release_assignment
from logitcourse.classroom.simulation import run_all, solved
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.workers import spread
from logitcourse.files.writing import write
from logitcourse.randomising.editions import FIRST

PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
FAULTS: list[str] = []  # told at the end, so that one does not cost the timings


@dataclass
class Cost:
    seconds: float
    megabytes: float  # the most that any one of the command's processes held


def timed(folder: Path, *commands: list[str]) -> Cost:
    start, peak = time.perf_counter(), 0
    for program, *arguments in commands:
        with tempfile.TemporaryFile() as log:
            command = [shutil.which(program, path=PATH), *arguments]
            process = psutil.Popen(
                command, cwd=folder, env=os.environ | {"PATH": PATH}, stdout=log, stderr=log
            )
            while True:
                with suppress(psutil.TimeoutExpired):
                    failed = process.wait(timeout=0.25)
                    break
                with suppress(psutil.Error):
                    peak = max(peak, *(each.memory_info().rss for each in [process, *process.children()]))
            if failed:
                log.seek(0)
                sys.exit(log.read().decode())
    return Cost(time.perf_counter() - start, peak / 1e6)


def simulate(folder: ClassFolder, students: int, home: Path) -> None:
    assignment = Assignment(folder.source, folder.key)

    def hand_in(k: int) -> None:
        student, instead = f"s{k:04}", {}
        if k % 3 == 0:
            chance = random.Random(k)
            problems = {name: asked.problem for name, asked in assignment.questions(student).items()}
            name = chance.choice([name for name, problem in problems.items() if problem])
            _, wrong = chance.choice(list(problems[name].wrong_answers()))
            instead = {name: f"{name} = {show(to_plain(wrong))}"}
        notebook = run_all(solved(folder, student, instead), folder.released.parent)
        write(home / student / folder.name / folder.notebook_name, nbformat.v4.writes(notebook))

    list(spread(hand_in, iter(range(students))))


def without_outputs(download: Path, cleared: Path) -> None:
    for path in download.rglob("*.ipynb"):
        notebook = read_notebook(path)
        for cell in notebook.cells:
            cell.update({"outputs": [], "execution_count": None} if cell.cell_type == "code" else {})
        write(cleared / path.relative_to(download), nbformat.v4.writes(notebook))


def ours(released: ClassFolder, download: Path) -> tuple[Cost, dict[str, float]]:
    root = shutil.copytree(released.root, download.with_name(f"{download.name}-class"))
    cost = timed(download.parent, ["logitcourse", "grade", released.name, download, "--class-dir", root])
    with ClassFolder.at(root, released.name).grades.open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            if row["status"] == "attention":
                FAULTS.append(f"{download.name}: {row['student']} needs attention. {row['note']}")
    return cost, scores(root, released.name)


def stock(released: ClassFolder, download: Path) -> tuple[Cost, dict[str, float]]:
    root, name = download.with_name("stock"), released.name
    shutil.copytree(released.source.parent, root / "source" / name)
    shutil.copytree(download, root / "submitted")
    timed(root, ["nbgrader", "generate_assignment", name])
    cost = timed(root, ["nbgrader", "autograde", name], ["nbgrader", "generate_feedback", name])
    return cost, scores(root, name)


def scores(root: Path, name: str) -> dict[str, float]:
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        return {each.student_id: round(each.score, 2) for each in gradebook.assignment_submissions(name)}


def compare(name: str, students: int, large: int, with_stock: bool, scratch: Path) -> None:
    released = release_assignment(name, scratch / "released", edition=FIRST)
    simulate(released, students, scratch / "saved")
    without_outputs(scratch / "saved", scratch / "cleared")
    runs = {"logitcourse": ours(released, scratch / "saved")}
    runs["logitcourse, outputs cleared"] = ours(released, scratch / "cleared")
    if with_stock:
        runs = {"nbgrader": stock(released, scratch / "saved"), **runs}
    for tool, (_, given) in runs.items():
        if differing := sorted(given.items() ^ runs["logitcourse"][1].items()):
            FAULTS.append(f"{name}: the scores of {tool} differ from logitcourse's: {differing}")
    if large:
        simulate(released, large, scratch / "large")
        runs["logitcourse, a large class"] = ours(released, scratch / "large")

    seconds_each = {tool: cost.seconds / len(given) for tool, (cost, given) in runs.items()}
    for tool, (cost, given) in runs.items():
        ratio = f"{seconds_each['nbgrader'] / seconds_each[tool]:.0f}×" if with_stock else ""
        figures = f"{len(given)} | {cost.seconds:.1f} | {ratio} | {cost.megabytes:.0f}"
        print(f"| {name} | {tool} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("assignments", nargs="*", default=["a2-regression"])
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--large", type=int, default=1000, metavar="STUDENTS", help="0 leaves it out")
    parser.add_argument("--without-nbgrader", action="store_true", help="time only logitcourse")
    options = parser.parse_args()
    for package in (logitcourse, polylogit):  # as pip does on installing them, and did for nbgrader
        compileall.compile_dir(package.__path__[0], quiet=1)

    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Assignment | Grader | Students | Seconds | Rate, against nbgrader's | Peak MB |")
    print("|---|---|--:|--:|--:|--:|")
    for name in options.assignments:
        with tempfile.TemporaryDirectory() as scratch:
            compare(name, options.students, options.large, not options.without_nbgrader, Path(scratch))
    if FAULTS:
        sys.exit("\n".join(FAULTS))


if __name__ == "__main__":
    main()
