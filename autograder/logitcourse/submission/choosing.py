"""Which value of an answer counts, and whether another value means that a person should look."""

from collections.abc import Callable, Iterator, Mapping

from logitcourse.assignment import Mark
from logitcourse.checking.forms import Form, complaint
from logitcourse.checking.plain import Plain, is_blank, show
from logitcourse.submission.findings import Doubt, Evidence, Findings, Outcome

Marks = Mapping[str, Mark]

BLANK, FAILED, UNREADABLE, READABLE = range(4)


def what_counts(evidence: Evidence) -> Outcome | None:
    """The one rule. None if only a run can tell. It never sees the key, so two values are not two tries.

    An answer has two final values: at its test cell, and at the end of the notebook. Each is a current
    saved answer, or else what the code gives. The first counts, unless only the second can be read.
    If the code now fails, a value that was saved earlier counts, and keeps that error beside it.
    """
    finals = [outcome for place in evidence.finals for outcome in place]
    if readable := next((each for each in finals if quality(each, evidence.form) == READABLE), None):
        return readable
    if not all(evidence.finals):
        return None
    best = max(finals, key=lambda outcome: quality(outcome, evidence.form))
    return Outcome(evidence.ever_saved[0], best.error) if best.error and evidence.ever_saved else best


def quality(outcome: Outcome, form: Form) -> int:
    if is_blank(outcome.value):
        return FAILED if outcome.error else BLANK
    return UNREADABLE if complaint(outcome.value, form) else READABLE


def choose(found: Findings) -> None:
    """Sort the questions into answers, failures and those that are pending."""
    found.answers, found.failures, found.pending = {}, {}, {}
    for name, evidence in found.evidence.items():
        counted = evidence.counted = what_counts(evidence)
        if counted is None:
            saved = show(next(iter(evidence.ever_saved), None))
            found.pending[name] = Doubt(evidence.why_unknown, {"saved": f"{saved:.200}"})
        elif counted.error and is_blank(counted.value):
            found.failures[name] = counted.error
        else:
            found.answers[name] = counted.value


def rivals(evidence: Evidence, counted: Outcome) -> dict[str, list[Plain]]:
    """The values that do not count, by the code of the doubt that each can raise."""

    def others(values: list[Plain]) -> list[Plain]:
        return list({repr(v): v for v in values if v != counted.value and not is_blank(v)}.values())

    finals = others([outcome.value for place in evidence.finals for outcome in place])
    # A student who has saved a new answer has taken back what their earlier code gave.
    earlier = [] if counted.is_saved else evidence.ever_saved
    return {
        "two-values": [value for value in finals if not complaint(value, evidence.form)],
        "saved-more": others([*earlier, *evidence.on_the_way, *finals]),
    }


def has_two_values(evidence: Evidence) -> bool:
    return bool(evidence.counted and rivals(evidence, evidence.counted)["two-values"])


def weigh(found: Findings, marks: Marks, mark: Callable[[Mapping[str, Plain], str], Marks]) -> list[Doubt]:
    """The doubts that matter to the score. `mark` takes answers, and an id if it is not the notebook's."""
    counted = {name: evidence.counted for name, evidence in found.evidence.items() if evidence.counted}
    others = {name: rivals(found.evidence[name], each) for name, each in counted.items()}

    def gain(instead: dict[str, Plain]) -> float:
        """Over the whole notebook, as a later answer may follow through from this one."""
        then = mark(found.answers | instead, "")
        return round(sum(then[name].score - marks[name].score for name in marks), 2)

    def doubt(code: str, name: str, other: Plain = None, **facts: str) -> Doubt:
        value = f"no value ({counted[name].error})" if name in found.failures else show(counted[name].value)
        return Doubt(code, {"question": name, "value": value[:200], "other": show(other)[:200], **facts})

    def about(name: str, evidence: Evidence) -> Iterator[Doubt]:
        for code, values in others[name].items():
            for value in values:
                if (more := gain({name: value})) > 0 or (more and code == "two-values"):
                    yield doubt(code, name, value, gain=f"{more:+g}")
        if not all(evidence.finals):
            yield doubt("one-unsaved", name)
        if (score := marks[name].score) and counted[name].error:
            yield doubt("now-fails", name, error=counted[name].error)
        if score < marks[name].points:
            yield from evidence.if_wrong
            if (other_id := evidence.typed_under) and mark(found.answers, other_id)[name].score > score:
                yield doubt("typed-under", name, id=other_id)

    doubts = [first for name in counted if (first := next(about(name, found.evidence[name]), None))]
    together = {name: values["saved-more"][0] for name, values in others.items() if values["saved-more"]}
    if not doubts and len(together) > 1 and (more := gain(together)) > 0:
        return [doubt("saved-more", name, value, gain=f"{more:+g}") for name, value in together.items()]
    return doubts
