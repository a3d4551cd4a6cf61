"""What the learner is told: where the slip is and of what kind, but neither the repair nor the value."""

import re
from dataclasses import replace

from logitcourse.checking.verdict import Verdict
from logitcourse.study.repairs.code import Code
from logitcourse.study.repairs.evidence import CERTAIN
from logitcourse.study.repairs.kinds import KINDS, OF_EITHER, OF_THE_FINGERS, Fits
from logitcourse.study.statements import final_steps

MAX_QUOTE = 100


def told(verdict: Verdict, slips: list[Fits], code: Code) -> Verdict:
    """The verdict with these slips in it."""
    is_certain = all(sum(fits.values()) >= CERTAIN for fits in slips)
    if verdict.kind == "mistake":
        typing = [{edit: fits[edit] for edit in fits if edit.kind in OF_THE_FINGERS} for fits in slips]
        if not (is_certain and all(typing)):
            return replace(verdict, message=verdict.message + _aside(slips, code))
        slips = typing
    kinds = [KINDS[edit.kind] for fits in slips for edit in fits]
    sentences = [f"Look at {_where(fits, code)}." for fits in slips]
    change = "A small change in each place" if len(slips) > 1 else "One small change there"
    sentences.append(f"{change} would give the right value.")
    if len({kind.advice for kind in kinds}) == 1:
        sentences.append(kinds[0].advice)
    message, advice = " ".join(sentences), tuple[str, ...]()
    # Where the value alone cannot tell two causes apart, the learner hears both.
    if verdict.kind in ("mistake", "form") or (verdict.kind == "possible" and not is_certain):
        message += f"\n{verdict.message.replace('This is what', 'Your value is also what', 1)}"
        advice = verdict.advice
    name = kinds[0].name if len({kind.name for kind in kinds}) == 1 else "slip-in-the-code"
    return Verdict("incorrect", message, name, verdict.credit, None, "mistake", name, verdict.parts, advice)


def _aside(slips: list[Fits], code: Code) -> str:
    """One slip, in one place, may rival a known mistake. A change to earlier working only makes up for it."""
    rivals = {
        edit: odds
        for edit, odds in slips[0].items()
        if edit.kind in OF_EITHER | OF_THE_FINGERS
        and (len(edit.changes) == 1 or edit.kind == "stars")
        and code.step_at(edit.changes[0].start) in final_steps(code.steps)
    }
    if len(slips) > 1 or not rivals:
        return ""
    doubt = "A slip of typing could give it too. If you meant something else"
    return f"\n{doubt}, look at {_where(rivals, code)}."


def _where(fits: Fits, code: Code) -> str:
    what = " or ".join(dict.fromkeys(KINDS[edit.kind].look_at for edit in fits))
    changes = sorted(change for edit in fits for change in edit.changes)
    start, end = changes[0].start, max(change.end for change in changes)
    lines = dict.fromkeys(code.line_at(at) for change in changes for at in (change.start, change.end))
    place = " and ".join(map(_quoted, list(filter(None, lines))[:3]))
    if len(lines) == 1:
        # The smallest piece that holds all the changes, and that stands only once, so that it can be found.
        line = code.line_at(start)
        pieces = [code.text[a:b] for a, b in code.spans.values() if a <= start and end <= b]
        piece = min((each for each in pieces if line.count(each) == 1), key=len, default=line)
        if len(line) > MAX_QUOTE:  # cut it so that the slip stays in sight
            at = max(0, line.find(piece) - 20 if piece != line else line.find(code.text[start:end]) - 40)
            place = _quoted("…" * bool(at) + line[at:])
        if not re.fullmatch(r"(\w+ *=|return)? *", line.removesuffix(piece)):
            place = f"{_quoted(piece)}, in {place}"
    return f"{what} here: {place}" + (" (in an earlier cell)" if code.step_at(start).age else "")


def _quoted(text: str) -> str:
    return f"`{text if len(text) <= MAX_QUOTE else text[:MAX_QUOTE] + '…'}`"
