"""What a student's kernel has run. It cannot read its own notebook, so this is all that it knows of it."""

import re
import traceback
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import accumulate

from logitcourse.notebooks.cells import question_tested_by
from logitcourse.notebooks.display import error_in_brief
from logitcourse.recording.contents import Contents, contents, differing, grown, may_learn
from logitcourse.recording.lineage import Lineage, Origin
from logitcourse.recording.statements import split

# These may come of the student's machine, and not of their code.
OF_THE_MACHINE = (ImportError, OSError, MemoryError, KeyboardInterrupt)
# IPython counts a cell's lines from below these. The magic runs the rest as a cell of its own.
ABOVE_THE_CODE = re.compile(r"\A((?:\s*\n)?(%%time\b.*\n(?:\s*\n)?)?)")


@dataclass(frozen=True)
class Run:
    """One run of one statement."""

    cell: str  # its id, or its text where the editor gives none
    execution: int
    student_id: str  # whose numbers were in force when it ended
    is_finished: bool
    error: str  # which it raised itself, and would on any machine


Steps = list[Origin[Run]]


class History:
    def __init__(self, questions: Collection[str]) -> None:
        self.lineage = Lineage[Run]({}, questions)
        self.executions, self.has_cell_ids = 0, False
        self.unwatched = 0  # how many cells ran before the set-up, when nothing could note their ids
        self.source = self._cell = ""  # of the latest cell
        self._is_running = False
        self._variables: Mapping[str, object] = {}
        self._contents: Contents = {}
        self._standing: dict[str, set[str]] = {}  # the keys in each cell, as it was last run

    def begin(self, source: str, cell_id: str | None, variables: Mapping[str, object]) -> None:
        self.source, self._cell, self._variables = source, cell_id or source, variables
        self.executions, self._is_running = self.executions + 1, True
        self.has_cell_ids = bool(cell_id)
        self._standing[self._cell] = {each.key for each in split(source)}
        self.lineage.begin(split(source))

    def end(self, error: BaseException | None, student_id: str) -> None:
        """Follow the cell's statements. It is not known which of them changed what."""
        if not self._is_running:  # `%%capture` has run the cell inside itself
            return
        self._is_running, statements = False, split(self.source)
        finished, failed = self._place_of(error) if error else (len(statements), len(statements))
        said = "" if error is None or isinstance(error, OF_THE_MACHINE) else error_in_brief(error)
        if error:
            self.lineage.stop()
        reached = statements[: finished + (finished == failed)]
        work = [each for each in reached if not (each.imports or question_tested_by(each.text))]
        before, self._contents = self._contents, contents(self._variables) if work else self._contents
        made = {name for each in work for name in each.sets}
        differs = differing(before, self._contents)
        changed = differs - made - grown(before, self._contents)
        # A call that looks harmless, such as a draw from a generator, can change a value too.
        is_unexplained = bool(changed) and not any(map(self.lineage.may_alter, work))
        altered = differs | (made & self._contents.keys())
        learners = {name for name in altered if may_learn(self._variables.get(name))}
        for k, each in enumerate(statements):
            may_have = self.lineage.may_alter(each) or (is_unexplained and each in work)
            # A statement that fails does not spoil what the lines above it have made.
            spared = made - each.changes if k == failed else set()
            seen = altered - spared if may_have else learners & each.receivers or None
            run = Run(self._cell, self.executions, student_id, k < finished, said if k == failed else "")
            self.lineage.follow(each, run, seen if k < len(reached) else None)

    def steps(self, name: str) -> Steps:
        """What gave the variable its value, oldest first. Imports are left out: they are tidied freely."""
        origin = self.lineage.origins.get(name)
        return [step for step in origin.steps() if not step.statement.imports] if origin else []

    def has_just_set(self, name: str) -> bool:
        """Whether the variable has its value from the latest cell. Three dots are no value."""
        last = (step.statement for step in self.steps(name)[-1:])
        return any(each.key in self._standing[self._cell] and not each.is_stub for each in last)

    def has_edited(self, steps: Steps) -> bool:
        """Whether they hold code that has since been taken out of its cell."""
        return any(step.statement.key not in self._standing[step.run.cell] for step in steps)

    def has_replaced(self, steps: Steps) -> bool:
        """Whether they hold code from above the set-up, and a later cell gives its name other code.

        That cell may be the same one, edited, or a second one. With no id, it cannot be told which.
        """
        early = [step for step in steps if step.run.execution <= self.unwatched]
        return any(
            step.statement.key not in self._standing[now.run.cell] and step not in now.steps()
            for step in early
            for now in (self.lineage.origins[name] for name in step.statement.sets)
        )

    def _place_of(self, error: BaseException) -> tuple[int, int]:
        """How many of the cell's statements had finished, and which of them raised the error."""
        above, magic = ABOVE_THE_CODE.findall(self.source)[0]
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_globals is self._variables][bool(magic) :]
        line = lines[0] if lines else getattr(error, "lineno", None) or 1  # with no frame, nothing has run
        ends = accumulate(each.text.count("\n") + 1 for each in split(self.source))
        failed = sum(end < line + above.count("\n") for end in ends)
        return failed if lines else 0, failed


def is_repeated(steps: Steps) -> bool:
    """Whether a line was run again on what it had made, as `total += 1` is when its cell is run twice."""
    first = {(step.run.cell, step.statement.key): step for step in reversed(steps)}
    last = {(step.run.cell, step.statement.key): step for step in steps}
    return any(
        first[line].run.execution != step.run.execution and first[line] in step.steps()
        for line, step in last.items()
    )
