"""Read a submission's saved answers, and tell the current from the stale. No code is run."""

import re
from collections import defaultdict
from functools import cached_property

from nbformat import NotebookNode

from logitcourse.cells import WRITTEN_STUB, name_of, name_of_test, named, question_of, role
from logitcourse.checking.plain import is_blank, show
from logitcourse.draw import normal_id
from logitcourse.recording.lineage import Lineage, Origin
from logitcourse.recording.records import Effects, Record
from logitcourse.recording.statements import Statement, split
from logitcourse.recording.typed_id import typed_id
from logitcourse.submission.findings import Findings
from logitcourse.submission.rebuilding import rebuild
from logitcourse.submission.template import Template

UNSAVED, EDITED = "its test cell has no saved output", "its code has changed since its test cell was run"
FAILED = "its code stopped with an error for the student"
MOST_ALTERED = 200  # by one statement; a longer list is taken as no knowledge
ERROR = re.compile(r"\w+Error:")
SENTENCE = re.compile(r"""["'](?:[^\s"']{1,40} ){8}""")


def read_saved(template: Template, submission: NotebookNode, default_id: str) -> Findings:
    """The answers that can be had without running anything. `default_id` stands in if there is no id."""
    records = defaultdict[str, list[Record]](list)
    for record in submission.metadata.get("records", []):
        records[record.question].append(record)
    ours = [each for name in template.questions for each in records[name] if not is_blank(each.answer)]
    template.check_edition(submission, [record.assignment for record in ours if record.assignment])

    saved_ids = [record.student_id for record in ours if record.student_id]
    student_id = typed_id(submission, saved_ids or submission.metadata.get("release_1_ids", []))
    notebook, repairs = rebuild(template, submission, student_id or default_id)
    found = Findings(notebook, student_id, repairs=repairs)
    code = _Code(notebook, submission)
    for name in template.questions:
        _settle(found, name, records[name], code, template.draws)
    for name, answer in submission.metadata.get("release_1_answers", {}).items():
        if name in template.questions and not records[name] and not is_blank(answer):
            found.answers.pop(name, None)
            found.pending[name] = "it was saved by an older version, which does not tell if it is current"
            found.rivals[name] = answer

    if others := sorted({each[:40] for each in saved_ids if normal_id(each) != normal_id(student_id)}):
        found.doubts.append(
            f"The notebook has the id “{student_id}”, but answers saved on the numbers of “{others[0]}”."
        )
    _read_written(found, template, submission)
    return found


class _Code:
    """A rebuilt notebook's statements, and the answers that they would give."""

    def __init__(self, notebook: NotebookNode, submission: NotebookNode) -> None:
        self._cells = [cell for cell in notebook.cells if role(cell) != "aid"]
        self._effects = _effects_seen(submission.metadata.get("records", []))
        typed = (cell.source for cell in submission.cells if cell.cell_type == "code")
        self.mentioned = {name for source in typed for each in split(source) for name in each.binds}
        self.given: list[Statement] = []
        self.own = defaultdict[str, list[Statement]](
            list
        )  # no stubs; by the cell of ours that is in or above
        released = ""
        for cell in self._cells:
            released = released if role(cell) == "own" else name_of(cell)
            attempts = [each for each in _statements(cell) if each.key and not each.is_stub]
            (self.given if role(cell) in ("id", "setup") else self.own[released]).extend(attempts)
        self.attempts = [each for attempts in self.own.values() for each in attempts]
        self.keys = {each.key for each in [*self.given, *self.attempts]}
        self._lineage = Lineage[None](self._effects)
        self.origins, self._digests = self._follow(with_stubs=True)

    def _follow(self, with_stubs: bool) -> tuple[dict[str, Origin[None]], dict[str, str]]:
        """Each answer's origin at its test cell, and its digest if nothing unseen may have altered it."""
        origins, digests = {}, dict[str, str]()
        for cell in self._cells:
            for statement in _statements(cell):
                if with_stubs or not statement.is_stub:
                    self._lineage.follow(statement, None)
            name = question_of(name_of(cell))
            if role(cell) == "test" and name in self._lineage.origins:
                origins[name] = self._lineage.origins[name]
                digests |= {name: origins[name].digest} if self._lineage.is_sure else {}
        return origins, digests

    @cached_property
    def _second_digests(self) -> dict[str, str]:
        """A second pass differs only where a cell uses what is made below it, as a student may have."""
        return self._follow(with_stubs=False)[1]

    def gives(self, record: Record) -> bool:
        """Whether the notebook says what the student had run."""
        name = record.question
        if record.error or is_blank(record.answer):  # it counts only if no order of the cells would do better
            is_settled = record.lineage == self._digests.get(name) == self._second_digests.get(name)
            return is_settled and (not record.error or self._is_own_failure(record))
        return record.lineage == self._digests.get(name) or record.lineage == self._second_digests.get(name)

    def _is_own_failure(self, record: Record) -> bool:
        """A rerun might mend an error in the set-up or over a spoilt one, or reach an earlier attempt."""
        given = {name for each in self.given if not each.imports for name in each.binds}
        keys = set(record.used)
        used = [each for each in self.attempts if each.key in keys]
        return (
            any(each.key == record.error_in for each in used)
            and not any(each.sets & given for each in used)
            and len({each.key for each in self.attempts if record.question in each.binds}) == 1
        )

    def has_replaced(self, record: Record) -> bool:
        """Whether the student has written a new attempt since, and not only added or deleted other code."""
        steps = self.origins[record.question].steps() if record.question in self.origins else []
        theirs = (step.statement for step in steps if not (step.statement.imports or step.statement.is_stub))
        used = set(record.used)
        is_intact = used <= self.keys
        return any(record.question in each.binds or not is_intact for each in theirs if each.key not in used)

    def may_set(self, name: str) -> bool:
        """Whether there is code in the question's cell, or a magic or a `global` may set its name."""
        hidden = (each for each in self.attempts if name not in each.reads and name in each.text)
        return bool(self.own[name]) or any(re.search(rf"^[^#\n]*\b{name}\b", s.text, re.M) for s in hidden)


def _statements(cell: NotebookNode) -> tuple[Statement, ...]:
    return split(cell.source) if cell.cell_type == "code" and role(cell) != "test" else ()


def _effects_seen(records: list[Record]) -> Effects:
    """By any of the student's kernels, so that an answer need not be saved again after an edit above it."""
    seen = defaultdict[str, set[str]](set)
    for record in records:
        for digest, names in record.effects.items():
            seen[digest].update(names)
    return {digest: list(names) for digest, names in seen.items() if len(names) <= MOST_ALTERED}


def _settle(found: Findings, name: str, records: list[Record], code: _Code, draws: list[str]) -> None:
    # An answer that needs no numbers, such as a letter, can be saved before any have been drawn.
    ids = ("", normal_id(found.student_id))
    on_their_id = [each for each in records if normal_id(each.student_id) in ids]
    theirs = [each for each in on_their_id if each.assignment in ("", *draws)]
    values = [each for each in theirs if not is_blank(each.answer)]
    is_saved = any(not is_blank(each.answer) for each in records)
    is_set = any(name in each.binds for each in code.attempts)
    # With no code for it left, and no stub either, its cell was deleted and there is nothing to compare.
    is_deleted = not is_set and name not in code.mentioned
    current = [each for each in theirs if code.gives(each) or (is_deleted and each in values)]
    if answered := [each for each in current if each in values and not each.error]:
        found.answers[name] = answer = answered[-1].answer
        below = {each.key for each in code.own[name_of_test(name)] if name in each.assigns}
        if below.difference(answered[-1].used) or any(each.answer != answer for each in answered):
            found.doubts.append(f"{name} has two answers. The one graded was recorded: {show(answer)[:200]}.")
    elif current and current[-1].error:
        found.failures[name] = current[-1].error
    elif current or not (is_saved or is_set or code.may_set(name)):
        found.answers[name] = None
    else:
        if _ended_in_error(named(found.notebook, name)):
            found.pending[name] = FAILED
        elif is_saved and not values:
            is_on_their_id = any(not is_blank(each.answer) for each in on_their_id)
            found.pending[name] = f"it was saved under another {'assignment' if is_on_their_id else 'id'}"
        else:
            found.pending[name] = EDITED if is_saved else UNSAVED
        for record in values[-1:]:
            if record.lineage and not record.error and not code.has_replaced(record):
                found.rivals[name] = record.answer


def _ended_in_error(cell: NotebookNode) -> bool:
    return any(each.get("name") == "stderr" and ERROR.match(each.text) for each in cell.outputs)


def _read_written(found: Findings, template: Template, submission: NotebookNode) -> None:
    """A blank written answer may be in any prose of the student's own, or merged with another answer."""
    cells = {name_of(cell): cell for cell in found.notebook.cells}
    for stub in (template.cells[k] for k in sorted(template.written)):
        text = cells[name_of(stub)].source
        found.written[name_of(stub)] = "" if text == stub.source else text
    blank = [name for name, text in found.written.items() if not text.strip()]
    own = [cell for cell in found.notebook.cells if role(cell) == "own"]
    has_notes = any(cell.cell_type != "code" or SENTENCE.search(cell.source) for cell in own)
    prose = [cell.source.strip() for cell in submission.cells if cell.cell_type != "code"]
    untouched = sum(text in ("", WRITTEN_STUB) for text in prose)
    if blank and (has_notes or untouched < len(blank) < len(found.written)):
        found.misplaced = blank
        found.repairs.append(f"Nothing is written for {', '.join(blank)}, but it may be elsewhere.")


def what_is_missing(found: Findings) -> str:
    """For a notebook with pending answers, where its code will not be run."""
    reasons = defaultdict[str, list[str]](list)
    for name, why in found.pending.items():
        reasons[why].append(name)
    listed = " ".join(
        f"No current saved answer for {', '.join(names)}: {why}." for why, names in reasons.items()
    )
    mend = "mend or blank what fails, " if FAILED in reasons else ""
    return f"{listed} The student should restart the kernel, run all cells, {mend}save, and hand in again."
