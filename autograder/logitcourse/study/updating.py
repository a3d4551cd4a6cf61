"""Brings a learner's copy of the course up to date, and never overwrites a cell that they wrote.

The folder's record lists the versions of each notebook that have been put there, and a notebook that is
one of those is unedited. Release 1 kept no record, and a notebook downloaded from Binder has none, so the
released versions travel with the package too. Those of release 1's assignments are listed under the
practice editions that took their place, as `as_practice` turns them.

A chapter is known by the words in its file's name, so its copies are found when its number changes.
"""

import json
import os
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from logitcourse.chapters.source import number_and_name
from logitcourse.files.writing import write
from logitcourse.study.carrying import CORRECTED, RENUMBERED, LearnersWork, Version, version_of
from logitcourse.study.copies import RECORD, copies_of, course_notebooks, is_copy, notebooks_in

RELEASED = Path(__file__).with_name("released_versions.json")


def update_copy(folder: Path) -> list[str]:
    """Add or replace what can be, put an update beside each edited notebook, and say what was done."""
    folder.mkdir(parents=True, exist_ok=True)
    notebooks = notebooks_in(folder)
    course = {path.name: nbformat.read(path, 4) for path in course_notebooks()}
    paths = {name: copies_of(Path(name).stem, notebooks) for name in course}
    given = _versions_given(folder, paths)
    work = LearnersWork({name: _readable(paths[name]) for name in course}, course, given)

    added, replaced, renumbered, said = [], [], [], []
    for source in course_notebooks():
        name, saved = source.name, work.saved[source.name]
        new, earlier = version_of(course[name]), given[name]
        for path in paths[name]:
            if path not in saved:
                shown = path.relative_to(folder)
                said.append(f"{shown} cannot be read, and is left as it is. Rename it to get a new copy.")
        if is_missing := not saved and all(path.name != name for path in paths[name]):
            assignment = _release_1_assignment(name, notebooks, work)
            write(folder / name, _text(assignment) if assignment else _fresh(source, work))
            added.append(name)
            said += [f"Your answers to the old assignment are in {name} too."] if assignment else []

        # Each folder's copies stand alone. Those that they have worked in come last, and so are opened.
        by_folder = [{p: saved[p] for p in saved if p.parent == each} for each in {p.parent for p in saved}]
        for copies in sorted(by_folder, key=lambda copies: (work.is_edited(copies), min(copies))):
            beside = min(copies).with_name(name)
            if len(copies) > 1 and beside in copies and work.is_blank(name, copies[beside]):
                del copies[beside]  # it can take the work from an old copy that was brought in later
            else:
                beside = _free_name(beside)
            last = list(copies)[-1]
            if len(copies) == 1 and new != version_of(copies[last]) and version_of(copies[last]) in earlier:
                if _has_another_number(last, name):
                    last = last.replace(beside)
                    renumbered.append(name)
                write(last, _fresh(source, work))
                replaced.append(str(last.relative_to(folder)))
            elif work.is_behind(name, copies):
                introduction = RENUMBERED if _has_another_number(last, name) else CORRECTED
                write(beside, _text(work.carried_over(name, copies, introduction)))
                old, update = last.relative_to(folder), beside.relative_to(folder)
                said.append(f"You have worked in {old}, so it is unchanged. Go on in {update}:")
                said.append("  it is the corrected notebook, with your answers carried over.")
        if new not in earlier and (saved or is_missing):
            earlier.append(new)
    write(folder / RECORD, json.dumps(given))

    news = []
    if added:
        news.append("Copied the course." if len(added) == len(course) else f"Added {_few_or_counted(added)}.")
    if replaced:
        news.append(f"Corrected {_few_or_counted(replaced)}, which you had not edited.")
    if renumbered:
        news.append("Some chapters have new numbers and new file names. Your progress is kept.")
    return news + said or ["Your notebooks are up to date."]


def _has_another_number(path: Path, name: str) -> bool:
    return number_and_name(path.stem)[0] != number_and_name(name)[0]


def _few_or_counted(names: list[str]) -> str:
    """A long list would bury the lines that ask something of the learner."""
    return ", ".join(names) if len(names) <= 3 else f"{len(names)} notebooks"


def _text(notebook: NotebookNode) -> str:
    return nbformat.writes(notebook) + "\n"


def _fresh(source: Path, work: LearnersWork) -> str:
    """The course's notebook, with the answers to any exercises that have moved into it."""
    notebook = work.with_moved_answers(source.name)
    return _text(notebook) if notebook else source.read_text(encoding="utf-8")


def _release_1_assignment(name: str, notebooks: list[Path], work: LearnersWork) -> NotebookNode | None:
    """This practice edition with the answers from a1-structures.ipynb, say, whose place it has taken."""
    if name.startswith("practice-"):
        stem = Path(name).stem.replace("practice-", "a")
        for path, notebook in reversed(_readable(copies_of(stem, notebooks)).items()):
            if practice := work.from_assignment(name, path, notebook):
                return practice
    return None


def _versions_given(folder: Path, paths: dict[str, list[Path]]) -> dict[str, list[Version]]:
    """By today's file names. With no readable record, more cells count as theirs, so none is lost."""
    released = recorded = json.loads(RELEASED.read_text(encoding="utf-8"))
    with suppress(OSError, ValueError):
        recorded = json.loads((folder / RECORD).read_text(encoding="utf-8"))
    given: dict[str, list[Version]] = {}
    for name, copies in paths.items():
        is_from_a_release = any(_has_another_number(path, name) for path in copies)
        given[name] = []
        for then, versions in chain(released.items() if is_from_a_release else [], recorded.items()):
            if is_copy(Path(then).stem, Path(name).stem):
                given[name] += [version for version in versions if version not in given[name]]
    return given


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
    return next(name for name in chain([path], names) if not os.path.lexists(name))
