"""What the checker says about an answer."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal

Chapter = int | str | None
Evidence = Literal["mistake", "possible", "pattern", "form", "none"]

_NOT_YET: dict[Evidence, str] = {
    "mistake": "Not yet: this matches a known mistake",
    "possible": "Not yet: here is one thing to check",
    "pattern": "Not yet",
    "form": "Not yet: the answer is not in the form asked for",
    "none": "Not yet",
}


@dataclass(frozen=True)
class Verdict:
    """The judgement of one answer. It is true when the answer is right.

    Attributes
    ----------
    status : {"correct", "incorrect", "unattempted"}
    message : str
        Plain text, which never holds the right value.
    mistake : str or None
        The name of the recognised mistake. It is for counting, and is no sentence to show.
    credit : float
        The share of the marks that the answer earns.
    chapter : int, str or None
        Where to read about the mistake, such as 7 or "6b".
    evidence : {"mistake", "possible", "pattern", "form", "none"}
        What the message rests on: a known mistake; one that chance could explain as well; how the
        value stands to the right one; an answer that cannot be read; or nothing.
    suspected : str or None
        The mistake that the message describes, even where chance keeps it out of `mistake`.
    parts : tuple of (str, Verdict)
        For an answer in parts, the verdict on each.
    advice : tuple of str
        What the message says after naming a cause. It often tells how to put that right.

    Examples
    --------
    >>> bool(CORRECT), CORRECT.title
    (True, 'Correct')
    """

    status: Literal["correct", "incorrect", "unattempted"]
    message: str
    mistake: str | None = None
    credit: float = 0.0
    chapter: Chapter = None
    evidence: Evidence = "none"
    suspected: str | None = None
    parts: tuple[tuple[str, "Verdict"], ...] = ()
    advice: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.status == "correct"

    @property
    def title(self) -> str:
        """A heading in plain words, which claims nothing about the subject."""
        if self.status != "incorrect":
            return "Correct" if self else "Not attempted"
        if self.parts:
            right = sum(bool(verdict) for _, verdict in self.parts)
            return f"Not yet: {right} of {len(self.parts)} parts right"
        return _NOT_YET[self.evidence]

    @property
    def cause(self) -> str:
        """The message without its advice, for a learner who can still try again."""
        return reduce(lambda message, advice: message.replace(f" {advice}", "", 1), self.advice, self.message)

    @property
    def sign(self) -> str:
        """A tick, a cross, or a ring for no answer."""
        return {"correct": "✓", "incorrect": "✗", "unattempted": "○"}[self.status]


CORRECT = Verdict("correct", "That is right.", credit=1.0)
UNATTEMPTED = Verdict("unattempted", "There is no answer yet. Replace the three dots with yours.")
