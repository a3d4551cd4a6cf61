"""Follow statements in order, and know for each variable which of them gave it its value.

The student's kernel follows what it runs, and the grader what the notebook says. A value's digest covers its
statement and the digests of all that the statement read. A saved answer is current if the two sides agree.
"""

from dataclasses import dataclass
from itertools import count
from typing import Generic, TypeVar

from logitcourse.cells import ID_NAME
from logitcourse.recording.records import Effects
from logitcourse.recording.statements import Statement, short_digest

MOST_CALLED_FOR = 500  # names that the functions in one statement may read, between them

Run = TypeVar("Run")  # what the caller knows of one run of a statement


@dataclass(eq=False, repr=False)
class Origin(Generic[Run]):
    """Where a value came from."""

    statement: Statement
    run: Run
    position: int
    digest: str
    sources: list["Origin[Run]"]

    def steps(self) -> list["Origin[Run]"]:
        """This, and all that it rests on, oldest first."""
        found, waiting = {self}, [self]
        while waiting:
            fresh = set(waiting.pop().sources) - found
            found |= fresh
            waiting += fresh
        return sorted(found, key=lambda step: step.position)


class Lineage(Generic[Run]):
    def __init__(self, effects: Effects) -> None:
        self.effects = effects
        self.origins: dict[str, Origin[Run]] = {}
        self.is_sure = True  # until a statement may have altered anything, for all that was seen of it
        self._positions = count()

    def follow(self, statement: Statement, run: Run, altered: set[str] | None = None) -> None:
        """Take the next statement. Only the kernel can tell what it `altered`, and this keeps a note."""
        read = self._read_by(statement)
        digest = short_digest([statement.key, [(name, read[name].digest) for name in sorted(read)]])
        if altered is not None:
            self.effects[digest] = sorted({*altered, *self.effects.get(digest, [])})
        self.is_sure &= digest in self.effects or not self.may_alter(statement)

        def origin(digest: str, *sources: Origin[Run]) -> Origin[Run]:
            return Origin(statement, run, next(self._positions), digest, list(sources))

        made = origin(digest, *read.values())
        for name in set(self.effects.get(digest, statement.changes)) - statement.sets:
            old = self.origins.get(name, made)
            self.origins[name] = origin(short_digest([old.digest, digest]), old, made)
        self.origins |= dict.fromkeys(statement.sets, made)
        # Imports are tidied freely, so each name goes by what it imports, and not by its line.
        self.origins |= {name: origin(source) for name, source in statement.imports}

    def may_alter(self, statement: Statement) -> bool:
        """Whether it changes a value in place, or uses a function that does. Other names may share it."""
        used = (origin.statement for origin in self._read_by(statement).values())
        by_a_function = any(each.is_function and each.alters for each in used)
        return by_a_function or (statement.alters and not statement.is_function)

    def _read_by(self, statement: Statement) -> dict[str, Origin[Run]]:
        """With what the functions among them read. The id is left out, since it is compared by value."""
        read: dict[str, Origin[Run]] = {}
        waiting = [*statement.reads, *([] if statement.is_function else statement.calls_for)]
        room = MOST_CALLED_FOR
        while waiting:
            name = waiting.pop()
            origin = self.origins.get(name) or self.origins.get("*")  # as in `from math import *`
            if origin and name not in read and name != ID_NAME:
                read[name] = origin
                called_for = origin.statement.calls_for if origin.statement.is_function else ()
                room -= len(called_for)
                self.is_sure &= room >= 0
                waiting += called_for if room >= 0 else ()
        return read
