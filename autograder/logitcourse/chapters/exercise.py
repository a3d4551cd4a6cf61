"""An exercise, and how one is made from its part of a source."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

from logitcourse.chapters.keys import problem_of
from logitcourse.chapters.source import Block, Source, SourceError, Span
from logitcourse.checking.choice import Choice, Right, Wrong
from logitcourse.checking.problem import Parts, Problem
from logitcourse.notebooks.cells import without_markers

Wording = Callable[[Source, Block], str]  # gives a block's text, with numbers in place of names

_LABEL = re.compile(r"^\*\*((?:Hint|Explanation)[^*\n]*)\*\*", re.MULTILINE)
_RIGHT = re.compile(r"- \[[xX]\] (.+)")
_WRONG = re.compile(r"- \[ \] (.+)\n +- `([\w-]+)`: (.+)")
_PART = re.compile(r"(?:`(\w+)`: )?(.*)", re.DOTALL)


@dataclass
class Exercise:
    """A problem, with its hints and its explained solution.

    Attributes
    ----------
    name : str
        What its `check` line calls it. Learners' answers and progress are kept under this name.
    pose : callable
        Makes the problem when it is first needed, so that reading the exercises fits no model.
    hints : list of str
        In Markdown, from a nudge to nearly the whole method.
    explanation, code : str
        The reasoning, in Markdown, and the code that `solution` shows.
    number, chapter, heading : str
        Where it stands: "3.2", "adjacent-categories" and the title of its section. A practice problem
        and a retired exercise have no number.
    successor : str or None
        The exercise that took a retired one's place.
    """

    name: str
    pose: Callable[[], Problem]
    hints: list[str]
    explanation: str
    code: str = ""
    number: str = ""
    chapter: str = ""
    heading: str = ""
    successor: str | None = None

    @cached_property
    def problem(self) -> Problem:
        return self.pose()


def read_exercise(source: Source, span: Span, worded: Wording) -> Exercise:
    quoted = "\n\n".join(re.sub(r"(?m)^> ?", "", worded(source, block)) for block in span.having("help"))
    pieces = [piece.strip() for piece in _LABEL.split(quoted)]
    labels, (*hints, explanation) = pieces[1::2], pieces[2::2] or [""]
    if not hints or not explanation or labels != ["Hint."] * len(hints) + ["Explanation."]:
        advice = "Write at least one `> **Hint.** …`, and then `> **Explanation.** …`."
        raise SourceError(source.path, span.having("help")[0].line, advice)
    if extra := span.having("answer")[1:] + span.having("key")[1:]:
        raise SourceError(source.path, extra[0].line - 1, f"An exercise has only one {extra[0].role} cell.")
    code = "".join(textwrap.dedent(without_markers(block.text)).strip() for block in span.having("answer"))
    pose = partial(_problem, source, span, worded)
    place = source.numbers.get(span.name, ""), source.name, span.heading
    return Exercise(span.name, pose, hints, explanation, code, *place, span.successor)


def read_choice(source: Source, options: Block, question: str, worded: Wording) -> Choice:
    """From a list in which a cross marks the right option, and each other has its mistake beneath it."""
    found: list[Right | Wrong] = []
    line = options.line
    for item in re.split(r"\n(?=- )", worded(source, options)):
        if right := _RIGHT.fullmatch(item):
            found.append(Right(right[1]))
        elif wrong := _WRONG.fullmatch(item):
            found.append(Wrong(*wrong.groups()))
        else:
            advice = (
                "Write '- [x] right option', or '- [ ] wrong option' with '  - `its-mistake`: why' below."
            )
            raise SourceError(source.path, line, advice)
        line += item.count("\n") + 1
    if sum(isinstance(option, Right) for option in found) != 1:
        raise SourceError(source.path, options.line, "Mark exactly one option as right, with `[x]`.")
    return Choice(question, *found, chapter=source.name if source.number else None)


def _problem(source: Source, span: Span, worded: Wording) -> Problem:
    """What the key gives or, with no key, the options. The paragraph above a list is its question."""
    choices: dict[str, Choice] = {}
    for above, block in pairwise(each for each in span.blocks if each.role in ("prose", "code", "options")):
        if block.role == "options":
            part, question = _PART.findall(worded(source, above))[0]
            if choices and (not part or choices.keys() & {part, ""}):
                advice = "With several lists, begin each one's question with its own key, as in `first`: ."
                raise SourceError(source.path, above.line, advice)
            choices[part] = read_choice(source, block, question, worded)
    if keys := span.having("key"):
        return problem_of(source, keys[0], choices)
    if not choices:
        advice = 'This exercise needs options, or a cell with tags=["key"].'
        raise SourceError(source.path, span.blocks[0].line, advice)
    return choices.get("") or Parts(**choices)
