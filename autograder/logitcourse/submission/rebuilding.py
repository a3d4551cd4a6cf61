"""Put a student's own work into a clean copy of the released notebook.

Editors lose metadata and students merge, split and move cells, so the released cells are recognised by their
content: code by its statements, and prose by its lines. All the rest is the student's, and keeps its order.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import nbformat
from nbformat import NotebookNode

from logitcourse.cells import (
    ID_NAME,
    INSTALL_LINE,
    WRITTEN_STUB,
    asks_if_ready,
    draws,
    is_practice,
    name_of,
    own_name,
    question_tested_by,
    role,
    with_id,
)
from logitcourse.recording.statements import Statement, split
from logitcourse.submission.findings import CannotGrade

FENCE = re.compile(r"^```.*|^`|`$", re.MULTILINE)
HEADING = re.compile(r"^\*\*[^\W\d]+ \d+")  # such as **Question 4
SHORTEST_LANDMARK = 12  # a shorter line of prose, such as $$, may well be the student's own
LONGEST_REVIVED = 20_000


@dataclass(eq=False)
class Work:
    """A stretch of one submitted cell that the student wrote."""

    cell: NotebookNode
    pieces: list[Statement]
    is_code: bool
    after: int  # the released cell that was last seen above it
    claims: int | None  # the released cell that its metadata says it is
    is_wording: bool  # it is what is left of a cell of ours, and may be an earlier wording of it
    is_first: bool  # of the parts of its cell, and so the one that keeps the outputs

    @cached_property
    def binds(self) -> set[str]:
        return {name for piece in self.pieces for name in piece.binds}

    @property
    def text(self) -> str:
        return "\n".join(piece.text for piece in self.pieces).strip("\n")

    @property
    def is_prose(self) -> bool:
        """Prose in a code cell is comments, or is not Python."""
        code = [piece for piece in self.pieces if piece.is_python] if self.is_code else []
        return len(code) < len(self.pieces) and not any(piece.binds for piece in code)

    @property
    def is_stub(self) -> bool:
        return not self.text.replace(WRITTEN_STUB, "").strip()


Item = Work | int  # a number stands for that released cell


class Template:
    """The released notebook, indexed so that its cells can be recognised, even as `earlier` worded them."""

    def __init__(self, released: NotebookNode, earlier: Sequence[NotebookNode] = ()) -> None:
        self.released = released
        self.cells = released.cells
        self.roles = [role(cell) for cell in self.cells]
        self.places = {name_of(cell): k for k, cell in enumerate(self.cells)}
        self.questions = {name: k for name, k in self.places.items() if self.roles[k] == "answer"}
        self.written = {k for k, kind in enumerate(self.roles) if kind == "written"}
        self.pieces = [_pieces(cell.source, cell.cell_type == "code") for cell in self.cells]
        self.draws = draws("\n".join(cell.source for cell in self.cells if cell.cell_type == "code"))
        self.keys = [{piece.key for piece in pieces} for pieces in self.pieces]
        uses = Counter(key for keys in self.keys for key in keys)
        # A landmark is a piece that can only have come from one released cell.
        self.landmarks = {
            piece.key: k
            for k, pieces in enumerate(self.pieces)
            for piece in pieces
            if uses[piece.key] == 1
            if (self.roles[k] == "setup" and piece.binds and not piece.imports)
            or (self.roles[k] == "prose" and len(piece.key) >= SHORTEST_LANDMARK)
        }
        self.copies: dict[str, list[int]] = {}  # the cells that have this very text
        for k, cell in enumerate(self.cells):
            if self.roles[k] in ("prose", "setup", "aid"):
                self.copies.setdefault(cell.source.strip(), []).append(k)
        prose = {cell.source for each in earlier for cell in each.cells if role(cell) == "prose"}
        old = (source for source in prose if source.strip() not in {"", *self.copies})
        self.old_cells = [{piece.key for piece in _pieces(source, is_code=False)} for source in old]
        self.old_lines = set[str]().union(*self.old_cells)

    def check_edition(self, submission: NotebookNode, saved_under: list[str]) -> None:
        """Refuse work on another edition. Its questions differ, so any score would be wrong."""
        code = "\n".join(cell.source for cell in submission.cells if cell.cell_type == "code")
        names = {name.partition(" ")[0] for name in self.draws}
        drawn = {name for name in saved_under or draws(code) if name.partition(" ")[0] in names}
        if drawn and drawn.isdisjoint(self.draws):
            other = "the practice edition" if is_practice(min(drawn)) else "another edition"
            raise CannotGrade(
                f"This is {other} (“{min(drawn)[:80]}”), and not this class's handout (“{self.draws[0]}”). "
                "The student should work on the handout."
            )

    def fill(self, submission: NotebookNode, student_id: str) -> tuple[NotebookNode, list[str]]:
        """The rebuilt notebook, and a sentence on each repair."""
        repairs: list[str] = []
        items = self._recognise(submission.cells, repairs)
        seen = {item for item in items if isinstance(item, int)}
        works = [item for item in items if isinstance(item, Work)]
        answers = self._answer_cells(works)
        lost = [
            name for name, k in self.places.items() if self.roles[k] in ("setup", "test") and k not in seen
        ]
        if lost:
            repairs.append(f"Restored the missing or changed cells {', '.join(lost)}.")

        written = self._written_answers(works, seen)
        taken = {work for parts in written.values() for work in parts}
        cells: list[NotebookNode] = []
        for item in self._arrange([item for item in items if item not in taken], answers):
            if isinstance(item, Work):
                kind = "code" if item.is_code else "raw" if item.cell.cell_type == "raw" else "markdown"
                cell = NotebookNode(cell_type=kind, id=own_name(len(cells)), metadata=NotebookNode())
                cells.append(_filled(cell, [item]))
                continue
            cell = nbformat.from_dict(self.cells[item])
            if self.roles[item] == "id":
                cell.source = with_id(cell.source, student_id)
            cells.append(_filled(cell, [answers[item]] if item in answers else written.get(item, [])))
        notebook = nbformat.from_dict({**self.released, "cells": []})
        notebook.cells = cells
        return notebook, list(dict.fromkeys(repairs))

    def _recognise(self, cells: list[NotebookNode], repairs: list[str]) -> list[Item]:
        """The submission as a sequence of released cells and the student's own work."""
        code: list[Sequence[Statement]] = [
            split(cell.source) if cell.cell_type == "code" and cell.source.strip() not in self.copies else ()
            for cell in cells
        ]
        unanswered = self.questions.keys() - {name for cell in code for part in cell for name in part.assigns}
        intact = {k for cell in cells for k in self.copies.get(cell.source.strip(), [])}
        altered = {k for k, kind in enumerate(self.roles) if kind in ("prose", "setup")} - intact
        items: list[Item] = []
        seen: set[int] = set()
        met: set[str] = set()
        after = -1
        for cell, pieces in zip(cells, code, strict=True):
            claims = self.places.get(name_of(cell))
            copies = self.copies.get(cell.source.strip(), [])
            if fresh := [k for k in copies if k not in seen]:
                items.append(after := fresh[0])
                seen.add(after)
                met |= self.keys[after]
                continue
            if (copies and self.roles[copies[0]] == "prose") or cell.source.startswith(INSTALL_LINE):
                continue

            is_code = cell.cell_type == "code"
            may_revive = not is_code and self.written.isdisjoint({claims, after + 1})
            if may_revive and (pieces := _revive(cell.source, unanswered)):
                is_code = True
                repairs.append(f"An answer was in a {cell.cell_type} cell, and was run as code.")
            pieces = pieces or _pieces(cell.source, is_code)
            marks = [self._landmark(piece, met) for piece in pieces]
            within = {k for k in marks if k is not None}
            within |= {k for k in (altered - seen) & {claims, after + 1} if self.roles[k] == "setup"}
            is_wording = False
            if not is_code and claims not in self.written:
                lines = {piece.key for piece in pieces}
                is_old = any(wording <= lines for wording in self.old_cells)
                k = after + 1 if is_old and not within else self._resembled(cell, claims, altered - seen)
                if k in altered - seen and self.roles[k] == "prose" and not self.keys[k] <= lines:
                    items.append(after := k)
                    seen.add(k)
                    is_wording = not is_old

            own, is_first = list[Statement](), True
            for piece, mark in [*zip(pieces, marks, strict=True), (None, None)]:
                if piece and mark is None and claims not in self.written and self._is_old(piece, own):
                    continue
                if piece and mark is None:
                    # Once the student's prose has begun, its blank lines and $$ are theirs.
                    if (own and not is_code) or not self._is_ours(piece, within, repairs):
                        own.append(piece)
                    continue
                if any(part.text.strip() for part in own):
                    items.append(Work(cell, own, is_code, after, claims, is_wording, is_first))
                    is_first = False
                own = []
                if mark is not None:
                    items.append(after := mark)
                    seen.add(mark)
        return items

    def _resembled(self, cell: NotebookNode, claims: int | None, among: set[int]) -> int | None:
        """The prose of ours that this cell was, going by its id, its heading and its words."""
        words = set(cell.source.split())
        likeness = {
            k: len(words & ours) / len(words | ours) + (k == claims) / 2 + _same_heading(cell, self.cells[k])
            for k in sorted(among)
            if self.roles[k] == "prose" and (ours := set(self.cells[k].source.split()))
        }
        return max((k for k in likeness if likeness[k] >= 0.5), key=likeness.__getitem__, default=None)

    def _is_old(self, piece: Statement, own: list[Statement]) -> bool:
        return piece.key in self.old_lines and (not own or len(piece.key) >= SHORTEST_LANDMARK)

    def _landmark(self, piece: Statement, met: set[str]) -> int | None:
        """The released cell that this piece shows to be here. Met again, it is the student's own copy."""
        tested = question_tested_by(piece.text)
        if tested in self.questions and not piece.binds:
            return self.questions[tested] + 1  # its test
        if piece.key in met:
            return None
        met.add(piece.key)
        return self.landmarks.get(piece.key)

    def _is_ours(self, piece: Statement, within: set[int], repairs: list[str]) -> bool:
        """Whether this is a part of the released cells `within`, or an edit that must be undone."""
        if piece.assigns in ({ID_NAME}, {"homework"}) or asks_if_ready(piece.text):
            return True
        if any(piece.key in self.keys[k] for k in within):
            return True
        given = {name for k in within for ours in self.pieces[k] for name in ours.binds}
        if changed := sorted(piece.assigns & given) if not piece.imports else []:
            repairs.append(f"The set-up of {', '.join(changed)} differs from the handout's, which was used.")
        return bool(changed)

    def _answer_cells(self, works: list[Work]) -> dict[int, Work]:
        """The work that best fits each answer's place. It all runs, whichever is chosen."""
        chosen: dict[int, Work] = {}
        for name, k in self.questions.items():
            fits = {
                work: (name in work.binds, -abs(work.after + 1 - k), work.claims == k)
                for work in works
                if work.is_code and work not in chosen.values()
                if name in work.binds or (work.claims == k and work.binds.isdisjoint(self.questions))
            }
            if fits:
                chosen[k] = max(fits, key=fits.__getitem__)
        return chosen

    def _written_answers(self, works: list[Work], seen: set[int]) -> dict[int, list[Work]]:
        """A written answer is its own cell, and all that the student wrote between it and its neighbours."""
        written: dict[int, list[Work]] = {k: [] for k in self.written}
        for work in works:
            k = work.claims if work.claims in written else work.after + 1
            while k < len(self.cells) and self.roles[k] in ("prose", "test") and k not in seen:
                k += 1  # past a question whose text was deleted
            if k not in written or not work.binds.isdisjoint(self.questions):
                continue
            written[k] += [] if work.is_wording else [work]
        for k, near in written.items():
            filled = [work for work in near if not work.is_stub]
            if any(work.claims == k for work in filled):  # what else is in the question's cell was once ours
                filled = [work for work in filled if work.claims != k - 1]
            # Work of the other kind, such as an essay in a `print`, counts if nothing else is there.
            wants_code = self.cells[k].cell_type == "code"
            fitting = [work for work in filled if work.is_prose != wants_code or work.claims == k]
            written[k] = [work for work in near if work.is_stub or work in (fitting or filled)]
        return written

    def _arrange(self, items: list[Item], answers: dict[int, Work]) -> list[Item]:
        """Every released cell once, each given before the work that may need it."""
        place_of = {work: k for k, work in answers.items()}
        arranged: list[Item] = []
        reached = 0
        for item in [self.roles.index("id"), *items, len(self.cells) - 1]:
            k = place_of.get(item) if isinstance(item, Work) else item
            if k is not None:
                arranged += [j for j in range(reached, k + 1) if j not in answers and self.roles[j] != "test"]
                reached = max(reached, k + 1)
            if isinstance(item, Work):
                arranged.append(item if k is None else k)

        for k in self.questions.values():  # a test goes below the work that stood above it
            end = arranged.index(k) + 1
            for position, work in enumerate(arranged[end:], start=end + 1):
                if not isinstance(work, Work):
                    break
                if work.after != k + 1:
                    end = position
            arranged.insert(end, k + 1)
        return arranged


def _pieces(source: str, is_code: bool) -> Sequence[Statement]:
    if is_code:
        return split(source)
    return [Statement(line, key=" ".join(line.split())) for line in source.split("\n")]


def _same_heading(cell: NotebookNode, ours: NotebookNode) -> bool:
    heading = HEADING.match(ours.source)
    return heading is not None and heading[0] in HEADING.findall(cell.source)


def _revive(prose: str, unanswered: set[str]) -> Sequence[Statement]:
    """The statements of a Markdown or raw cell, if they give an answer that no code cell gives."""
    if len(prose) > LONGEST_REVIVED or not any(name in prose for name in unanswered):
        return []
    statements = split(FENCE.sub("", prose))
    return statements if any(each.is_python and each.assigns & unanswered for each in statements) else []


def _filled(cell: NotebookNode, works: list[Work]) -> NotebookNode:
    texts = dict.fromkeys(work.text.replace(WRITTEN_STUB, "").strip("\n") for work in works)
    cell.source = "\n\n".join(text for text in texts if text.strip()) or cell.get("source", "")
    outputs = [output for work in works if work.is_first for output in work.cell.get("outputs", [])]
    attached = {name: data for work in works for name, data in work.cell.get("attachments", {}).items()}
    if cell.cell_type == "code":
        cell.update(outputs=outputs, execution_count=None)
        return cell
    if printed := "".join(output.text for output in outputs if output.get("name") == "stdout"):
        cell.source += f"\n\n{printed.strip()}"
    if attached:
        cell.attachments = nbformat.from_dict(attached)
    return cell
