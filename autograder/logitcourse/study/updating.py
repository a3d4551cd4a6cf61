"""Brings a learner's copy of the course up to date, and never overwrites a cell that they wrote.

The folder's record lists the versions of each notebook that have been put there, and a notebook that is
one of those is unedited. Release 1 kept no record, so its versions travel with the package.
"""

import json
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from logitcourse.study.carrying import LearnersWork, Version, version_of
from logitcourse.study.contents import copies_in, course_notebooks
from logitcourse.writing import write

RECORD = ".logitcourse-versions.json"
RELEASE_1 = Path(__file__).with_name("release_1_versions.json")


def update_copy(folder: Path) -> list[str]:
    """Add or replace what can be, put an update beside each edited notebook, and say what was done."""
    folder.mkdir(parents=True, exist_ok=True)
    given = _versions_given(folder)
    course = {path.name: nbformat.read(path, 4) for path in course_notebooks()}
    saved = {name: _readable(copies_in(folder, Path(name).stem)) for name in course}
    work = LearnersWork(saved, course, given)

    added, replaced, said = [], [], []
    for source in course_notebooks():
        name, path = source.name, folder / source.name
        new, earlier = version_of(course[name]), given.setdefault(name, [])
        theirs = version_of(saved[name][path]) if path in saved[name] else None
        if not os.path.lexists(path):
            write(path, _fresh(source, work))
            added.append(name)
        elif theirs is None:
            said.append(f"{name} cannot be read, and is left as it is. Rename it to get a new copy.")
            continue
        elif theirs != new and theirs in earlier and len(saved[name]) == 1:
            write(path, _fresh(source, work))
            replaced.append(name)
        elif work.is_behind(name):
            beside = _free_name(path)
            write(beside, nbformat.writes(work.carried_over(name)) + "\n")
            said.append(f"You have worked in {name}, so it is unchanged. Go on in {beside.name}:")
            said.append("  it is the corrected notebook, with your answers carried over.")
        if new not in earlier:
            earlier.append(new)
    write(folder / RECORD, json.dumps(given))

    if replaced:
        said.insert(0, f"Corrected {_listed(replaced)}, which you had not edited.")
    if added:
        said.insert(0, "Copied the course." if len(added) == len(course) else f"Added {_listed(added)}.")
    return said or ["Your notebooks are up to date."]


def _listed(names: list[str]) -> str:
    """A long list would bury the lines that ask something of the learner."""
    return ", ".join(names) if len(names) <= 3 else f"{len(names)} notebooks"


def _fresh(source: Path, work: LearnersWork) -> str:
    """The course's notebook, with the answers to any exercises that have moved into it."""
    notebook = work.with_moved_answers(source.name)
    return nbformat.writes(notebook) + "\n" if notebook else source.read_text(encoding="utf-8")


def _versions_given(folder: Path) -> dict[str, list[Version]]:
    """With no record that can be read, more notebooks count as edited, and so none is lost."""
    with suppress(OSError, ValueError):
        return json.loads((folder / RECORD).read_text(encoding="utf-8"))
    return json.loads(RELEASE_1.read_text(encoding="utf-8"))


def _readable(paths: list[Path]) -> dict[Path, NotebookNode]:
    found = {}
    for path in paths:
        with suppress(Exception):  # a damaged file fails in many ways, and each means "leave it alone"
            notebook = nbformat.read(path, 4)
            version_of(notebook)
            found[path] = notebook
    return found


def _free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-updated" + (f"-{k}" if k > 1 else "")) for k in count(1))
    return next(name for name in names if not os.path.lexists(name))
