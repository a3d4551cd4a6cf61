"""What grading found in one submission. It is stored as JSON, so a new field needs a default."""

from dataclasses import dataclass, field, replace
from typing import Any

from logitcourse.digests import digest


@dataclass
class Answer:
    status: str  # a verdict's status; or "failed" if the code gave no answer; or "written"
    score: float | None  # None where a person must mark it
    work: str  # the answer's cell
    value: str = ""
    message: str = ""
    mistake: str | None = None
    chapter: int | str | None = None
    suspected: str | None = None  # a mistake that chance could explain as well
    parts: dict[str, "Answer"] = field(default_factory=dict)  # each with its verdict alone

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Answer":
        parts = {name: cls.from_json(part) for name, part in stored.get("parts", {}).items()}
        return replace(cls(**stored), parts=parts)


@dataclass
class Result:
    files: str  # a digest of what was handed in
    marking: str  # a digest of what it was graded against
    problem: str = ""  # why it could not be graded
    typed_id: str = ""
    numbers_id: str = ""  # the id whose numbers it was graded on
    answers: dict[str, Answer] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # graded, but a person should look
    version: str = ""  # of the package that graded it

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Result":
        answers = {name: Answer.from_json(answer) for name, answer in stored["answers"].items()}
        return replace(cls(**stored), answers=answers)

    @property
    def is_blank(self) -> bool:
        return {answer.status for answer in self.answers.values()} == {"unattempted"}

    def basis(self, question: str) -> str:
        """A digest of what a person sees in marking this question. A mark holds while this stays."""
        answer = self.answers.get(question)
        if answer is None:
            return self.files
        is_stub = answer.status == "unattempted" and answer.value  # as {"a": ...} is, however it was read
        return digest((answer.work.split(), "..." if is_stub else answer.value))
