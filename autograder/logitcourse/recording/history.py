"""What a student's kernel has run. It cannot read its own notebook, so this is all that it knows of it."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

from logitcourse.cells import question_tested_by
from logitcourse.display import error_in_brief
from logitcourse.recording.contents import Contents, contents, differing, grown
from logitcourse.recording.lineage import Lineage, Origin
from logitcourse.recording.statements import Statement, split

# These may come of the student's machine, and not of their code.
OF_THE_MACHINE = (ImportError, OSError, MemoryError, KeyboardInterrupt)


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
    def __init__(self) -> None:
        self.lineage = Lineage[Run]({})
        self.executions = 0
        self.source = self._cell = ""  # of the latest cell
        self._followed = 0  # how many of its statements
        self._variables: Mapping[str, object] = {}
        self._contents: Contents = {}
        self._standing: dict[str, set[str]] = {}  # the keys in each cell, as it was last run

    def begin(self, source: str, cell_id: str | None, variables: Mapping[str, object]) -> None:
        self.source, self._cell, self._variables = source.lstrip("\n"), cell_id or source, variables
        self.executions, self._followed = self.executions + 1, 0
        self._standing[self._cell] = {each.key for each in split(self.source)}

    def reach_test(self, question: str, student_id: str) -> None:
        """Cells may have been merged, so that the answer is in this one, and more is still to come."""
        tested = [question_tested_by(each.text) for each in split(self.source)]
        if question in tested[self._followed :]:
            end = tested.index(question, self._followed)
            self._follow([Run(self._cell, self.executions, student_id, True, "")] * end)

    def end(self, error: BaseException | None, student_id: str) -> None:
        statements = split(self.source)
        failed = len(statements) if error is None else self._position_of(error, statements)
        finished = 0 if isinstance(error, SyntaxError) else failed
        said = "" if error is None or isinstance(error, OF_THE_MACHINE) else error_in_brief(error)
        self._follow(
            [
                Run(self._cell, self.executions, student_id, k < finished, said if k == failed else "")
                for k in range(len(statements))
            ]
        )

    def steps(self, name: str) -> Steps:
        """What gave the variable its value, oldest first."""
        origin = self.lineage.origins.get(name)
        return origin.steps() if origin else []

    def has_edited(self, steps: Steps) -> bool:
        """Whether they hold code that has since been taken out of its cell."""
        work = (step for step in steps if not step.statement.imports)
        return any(step.statement.key not in self._standing[step.run.cell] for step in work)

    def _follow(self, runs: list[Run]) -> None:
        """Take the cell's statements as far as `runs` goes. It is not known which of them changed what."""
        taken = list(zip(split(self.source), runs, strict=False))[self._followed :]
        self._followed = len(runs)
        work = [each for each, _ in taken if not (each.imports or question_tested_by(each.text))]
        before, self._contents = self._contents, contents(self._variables) if work else self._contents
        made = {name for each in work for name in each.sets}
        differs = differing(before, self._contents)
        changed = differs - made - grown(before, self._contents)
        # A call that looks harmless, such as a draw from a generator, can change a value too.
        is_unexplained = bool(changed) and not any(map(self.lineage.may_alter, work))
        altered = differs | (made & self._contents.keys())
        for statement, run in taken:
            may_have = self.lineage.may_alter(statement) or (is_unexplained and statement in work)
            self.lineage.follow(statement, run, altered if may_have else None)

    def _position_of(self, error: BaseException, statements: tuple[Statement, ...]) -> int:
        frames = traceback.walk_tb(error.__traceback__)
        lines = (line for frame, line in frames if frame.f_globals is self._variables)
        line = next(lines, None) or getattr(error, "lineno", None) or 1
        return sum(end < line for end in accumulate(each.text.count("\n") + 1 for each in statements))


def is_repeated(steps: Steps) -> bool:
    """Whether a line was run again on what it had made, as `total += 1` is when its cell is run twice."""
    first = {(step.run.cell, step.statement.key): step for step in reversed(steps)}
    last = {(step.run.cell, step.statement.key): step for step in steps}
    return any(
        first[line].run.execution != step.run.execution and first[line] in step.steps()
        for line, step in last.items()
    )
