"""Carries what a learner has written into a corrected notebook.

A notebook's *version* is the list of its cells' fingerprints. Outputs and empty cells play no part, so
running or saving a notebook leaves its version as it was. A cell is the learner's if no version has it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from logitcourse.notebooks.cells import ANY_ID_LINE, ID_CELL, name_of, role
from logitcourse.recording.statements import Statement, split
from logitcourse.study.copies import CHECK

Version = list[str]
Cells = list[NotebookNode]
Copies = dict[Path, NotebookNode]  # from the oldest to the newest

_MARKED = re.compile(r"""^marker\.check\(\s*["'](\w+)""", re.MULTILINE)
_NOTE = "update-note"  # starts the id of each cell that an update adds
CORRECTED = (
    "**This is the corrected notebook, with your answers and your own cells carried over.** Choose "
    "*Run ▸ Run All Cells* to check them again. Your old notebook, `{name}`, is unchanged. Once you "
    "have no need of it, delete it and name this one `{final}`, so that links from other chapters lead here."
)
RENUMBERED = (
    "**This chapter has a new number. Your answers and your own cells have been carried over from `{name}`, "
    "which is unchanged.** Choose *Run ▸ Run All Cells* to check them again. The exercises have new numbers "
    "too, so if a cell of yours gives `hint` or `check` a number, change it to the one on this page."
)
_FROM_ASSIGNMENT = (
    "**Your answers and your own cells have been carried over from `{name}`, which is unchanged.** This "
    "edition draws other numbers, so an answer that you typed as a number will need working again."
)
_CHANGED = "*This exercise's cell has changed, and the new one is above. Your earlier answer is below.*"
_NEEDED = "# From your old notebook, because your cell below needs it."


def version_of(notebook: NotebookNode) -> Version:
    return [_fingerprint(cell) for cell in _filled(notebook)]


class LearnersWork:
    """A learner's work, in the `saved` copies of each notebook of the `course`.

    `given` has the versions that the learner started from.
    """

    def __init__(
        self, saved: dict[str, Copies], course: dict[str, NotebookNode], given: dict[str, list[Version]]
    ) -> None:
        self.saved, self.course, self.given = saved, course, given
        self.old_cells = {cell for versions in given.values() for version in versions for cell in version}
        self.our_cells = self.old_cells | {cell for each in course.values() for cell in version_of(each)}
        self.exercises = {_exercise(cell) for each in course.values() for cell in each.cells} - {""}

    def with_moved_answers(self, name: str) -> NotebookNode | None:
        """The notebook with its exercises' answers from other chapters, if there are any."""
        answers = self._moved_answers(name)
        return self._assemble(name, answers, {}) if answers else None

    def is_edited(self, copies: Copies) -> bool:
        return any(self._is_theirs(cell) for copy in copies.values() for cell in _filled(copy))

    def is_blank(self, name: str, copy: NotebookNode) -> bool:
        """Whether this is today's notebook, with nothing added by the learner or by an update."""
        return version_of(copy) == version_of(self.course[name]) and not _is_note(copy.cells[0])

    def is_behind(self, name: str, copies: Copies) -> bool:
        """Whether each of these copies of a notebook started from an older version."""
        new, earlier = version_of(self.course[name]), self.given.get(name, [])
        older = {cell for version in earlier if version != new for cell in version}
        dropped, brought = older - set(new), set(new) - older
        held = [set(version_of(copy)) for copy in copies.values()]
        # A copy may show no sign either way. Then the record says whether they have had this version.
        return bool(older) and all(
            cells & dropped or not (cells & brought or new in earlier) for cells in held
        )

    def carried_over(self, name: str, copies: Copies, introduction: str) -> NotebookNode:
        """The notebook with all of the learner's work from these copies in it."""
        answers, last = self._moved_answers(name), list(copies)[-1]
        for copy in copies.values():
            answers |= self._answers(name, copy)
        own: dict[int, Cells] = defaultdict(list)
        carried = {_fingerprint(cell) for cell in answers.values()}
        for path, copy in reversed(copies.items()):
            for position, cells in self._own_cells(name, copy, answers).items():
                # An earlier copy adds the cells that later ones lack, but not an earlier try at an answer.
                lacking = [c for c in cells if _fingerprint(c) not in carried and _question(c) not in answers]
                own[position][:0] = cells if path == last else lacking
            carried |= set(version_of(copy))
        update = self._assemble(name, answers, own)
        update.cells = list(self._with_what_they_need(update.cells, copies))
        update.cells.insert(0, _note(introduction.format(name=last.name, final=name), "top"))
        return update

    def from_assignment(self, name: str, path: Path, assignment: NotebookNode) -> NotebookNode | None:
        """A practice edition with their work from release 1's assignment, if this is that and has any.

        A class's homework may have the same file name, but it does not have most of release 1's cells.
        """
        copy = as_practice(assignment)
        cells = set(version_of(copy))
        is_release_1 = any(2 * len(cells & set(each)) > len(each) for each in self.given.get(name, []))
        if is_release_1 and self.is_edited({path: copy}):
            return self.carried_over(name, {path: copy}, _FROM_ASSIGNMENT)
        return None

    def _is_theirs(self, cell: NotebookNode) -> bool:
        return _fingerprint(cell) not in self.our_cells

    def _with_what_they_need(self, cells: Cells, copies: Copies) -> Iterator[NotebookNode]:
        """Above a cell of theirs go the old statements that made any variable that it would now lack."""
        given_above: dict[str, list[Statement]] = {}
        for copy in reversed(copies.values()):
            given: list[Statement] = []
            for cell in _filled(copy):
                if self._is_theirs(cell):
                    given_above[cell.source] = list(given)
                elif not _exercise(cell):
                    given += _statements(cell)
        known: set[str] = set()
        for cell in cells:
            needed, lacking = set[str](), list[Statement]()
            for each in reversed(_statements(cell)):
                needed = needed - each.sets | each.needs
            for each in reversed(given_above.get(cell.source, [])):
                if each.binds & needed - known:
                    needed, lacking = needed - each.sets | each.needs, [each, *lacking]
            if lacking:
                code = "\n".join([_NEEDED, *(each.text.strip() for each in lacking)])
                yield nbformat.v4.new_code_cell(code, id=f"{_NOTE}-{cell.id}"[:64])
            known.update(*(each.sets for each in [*lacking, *_statements(cell)]))
            yield cell

    def _answers(self, name: str, copy: NotebookNode) -> dict[str, NotebookNode]:
        """The first cell that they wrote in this copy for each question that the notebook asks."""
        asked = {_question(cell) for cell in self.course[name].cells} - {""}
        theirs = filter(self._is_theirs, reversed(_filled(copy)))
        return {_question(cell): cell for cell in theirs if _question(cell) in asked}

    def _moved_answers(self, name: str) -> dict[str, NotebookNode]:
        moved: dict[str, NotebookNode] = {}
        for other in self.saved.keys() - {name}:
            asked_there = {_question(cell) for cell in self.course[other].cells}
            for copy in self.saved[other].values():
                found = self._answers(name, copy).items()
                moved |= {key: cell for key, cell in found if key in self.exercises - asked_there}
        return moved

    def _own_cells(self, name: str, copy: NotebookNode, answers: dict[str, NotebookNode]) -> dict[int, Cells]:
        """Their other cells, by the position of the cell that they go before.

        Each follows the cell that it followed. If that one has been corrected, it goes before the next
        that has not, and so still comes after whatever it needs.
        """
        cells = self.course[name].cells
        position = {_fingerprint(cell): k for k, cell in enumerate(cells)}
        position |= {_question(cell): k for k, cell in enumerate(cells) if _question(cell)}
        own: dict[int, Cells] = defaultdict(list)
        waiting: Cells = []
        after: int | None = 0
        for cell in _filled(copy):
            is_answer = answers.get(_question(cell)) is cell
            has_moved = _exercise(cell) in self.exercises and _exercise(cell) not in position
            if self._is_theirs(cell) and not is_answer and not has_moved:
                (waiting if after is None else own[after]).append(cell)
            elif (found := position.get(_question(cell), position.get(_fingerprint(cell)))) is None:
                after = None
            else:
                own[found] += waiting
                waiting, after = [], found + 1
        own[len(cells)] += waiting
        return own

    def _assemble(self, name: str, answers: dict[str, NotebookNode], own: dict[int, Cells]) -> NotebookNode:
        new, cells = self.course[name], []
        for k, cell in enumerate(new.cells):
            cells += own.get(k, [])
            answer = answers.get(_question(cell))
            if answer is None:
                cells.append(cell)
            elif _fingerprint(cell) in self.old_cells:
                cells.append(NotebookNode(cell, source=answer.source))
            else:  # the correction may be in the code that the cell gives, so both are kept
                cells += [cell, _note(_CHANGED, str(k)), answer]
        cells += own.get(len(new.cells), [])

        notebook = nbformat.from_dict({**new, "cells": cells})
        taken = {cell.id for cell in new.cells}
        ours = {(cell.id, _question(cell) or _fingerprint(cell)) for cell in new.cells}
        for k, cell in enumerate(notebook.cells):
            # An id must not repeat. Their added cells keep theirs, and with it their practice problem.
            mark = (cell.get("id"), _question(cell) or _fingerprint(cell))
            if mark in ours:
                ours.remove(mark)
            elif "id" not in cell or cell.id in taken:
                cell.id = f"own-{k}-{_fingerprint(cell)}"
            taken.add(cell.id)
        return notebook


def as_practice(assignment: NotebookNode) -> NotebookNode:
    """An assignment whose answer cells mark themselves, as a practice edition's do."""
    notebook = nbformat.from_dict(assignment)
    notebook.cells = [cell for cell in notebook.cells if role(cell) != "id"]  # it gave other numbers
    for cell in notebook.cells:
        if role(cell) in ("answer", "written"):
            cell.id = name = name_of(cell)
            cell.source += f'\nmarker.check("{name}", {name})' if cell.cell_type == "code" else ""
            cell.metadata = NotebookNode(tags=["raises-exception"])
    return notebook


def _filled(notebook: NotebookNode) -> Cells:
    """The cells, but for empty ones, which Shift + Enter adds, and the notes of an update."""
    return [c for c in notebook.cells if c.source.strip() and not _is_note(c)]


def _statements(cell: NotebookNode) -> tuple[Statement, ...]:
    return split(cell.source) if cell.cell_type == "code" else ()


def _is_note(cell: NotebookNode) -> bool:
    return cell.get("id", "").startswith(_NOTE)


def _fingerprint(cell: NotebookNode) -> str:
    return sha256(f"{cell.cell_type} {cell.source.strip()}".encode(errors="replace")).hexdigest()[:10]


def _exercise(cell: NotebookNode) -> str:
    call = CHECK.search(cell.source) if cell.cell_type == "code" else None
    return call[1] if call else ""


def _question(cell: NotebookNode) -> str:
    """The exercise that a cell checks or, in an assignment, what it asks for. A numbered id says nothing."""
    if ANY_ID_LINE.match(cell.source):
        return ID_CELL  # its word decides the numbers that their answers were worked on
    name = call[1] if (call := _MARKED.search(cell.source)) else cell.get("id", "")
    return _exercise(cell) or ("" if name.startswith("cell-") else name)


def _note(text: str, label: str) -> NotebookNode:
    return nbformat.v4.new_markdown_cell(text, id=f"{_NOTE}-{label}")
