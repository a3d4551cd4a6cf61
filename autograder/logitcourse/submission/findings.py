"""What was found in one submission."""

from dataclasses import dataclass, field

from nbformat import NotebookNode

from logitcourse.checking.forms import Form
from logitcourse.checking.plain import Plain
from logitcourse.recording.statements import Statement


class CannotGrade(Exception):
    """It cannot be read or run, or our side failed. This is never a zero. The message gives the cause."""


@dataclass(frozen=True)
class Doubt:
    """A reason for a person to look: a code, and the facts for its words in classroom/flags.toml."""

    code: str
    facts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """What an answer's variable holds at one place in the notebook."""

    value: Plain = None
    error: str = ""  # which left it with no value
    is_saved: bool = False


@dataclass
class Evidence:
    """All that is known of one answer."""

    form: Form
    finals: list[list[Outcome]]  # at its test cell, and at the notebook's end; empty where it is not known
    on_the_way: list[Plain]  # the values that the notebook's code gives it anywhere
    ever_saved: list[Plain]  # also by code that has since changed
    why_unknown: str = "unsaved"  # a code of a doubt
    steps: set[Statement] = field(default_factory=set)  # the code that it comes from
    typed_under: str = ""  # an earlier id
    may_need_another_order: bool = False
    if_wrong: list[Doubt] = field(default_factory=list)  # these matter only if the answer loses points
    counted: Outcome | None = None  # set by `choosing.choose`, unless only a run can tell


@dataclass
class Findings:
    """`choosing.choose` puts each computed question in one of `answers`, `failures` and `pending`."""

    notebook: NotebookNode  # rebuilt, with its outputs
    student_id: str | None  # as typed
    evidence: dict[str, Evidence] = field(default_factory=dict)
    answers: dict[str, Plain] = field(default_factory=dict)  # None if not attempted
    failures: dict[str, str] = field(default_factory=dict)  # why the code gave no answer
    pending: dict[str, Doubt] = field(default_factory=dict)  # why there is no current saved answer
    written: dict[str, str] = field(default_factory=dict)
    misplaced: list[str] = field(default_factory=list)  # blank, but perhaps written somewhere else
    repairs: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # why a person should look, whatever the marks

    @property
    def to_run(self) -> list[str]:
        """The questions with a final value that only a run can tell."""
        return [name for name, evidence in self.evidence.items() if not all(evidence.finals)]
