"""An instructor's own questions, from a file in the chapters' format."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from logitcourse.chapters.catalogue import worded
from logitcourse.chapters.exercise import read_exercise
from logitcourse.chapters.source import Source, SourceError, Span
from logitcourse.checking.choice import Choice
from logitcourse.checking.problem import Parts, Problem
from logitcourse.drills.drill import Drill
from logitcourse.quizzes.options import options_of
from logitcourse.randomising.draw import Numbers

_NOT_FOR_STUDENTS = re.compile(r"\*\*Exercise [^*]*\*\*\s*|<!--.*?-->", re.DOTALL)
MORE_MISTAKES = (
    "This question needs at least two mistakes, each with a value of its own. Write its key like this: "
    'Value(2.25, added=(3, "You added the two."), not_squared=(1.5, "You did not square it."))'
)


def own_questions(source: Source, say: Callable[[str], None]) -> Iterator[tuple[str, Drill]]:
    """Each exercise, with the code cells since the one before it. A list of options is one question."""
    spans, start = [span for span in source.spans if not span.is_retired], 0
    if not spans:
        raise SourceError(source.path, 1, "Begin each question with `**Exercise @its-name.**`.")
    # Text between exercises may be a note on the answers.
    inside = {block for span in spans for block in span.blocks}
    outside = [each for each in source.shown if each.role == "prose" and each not in inside]
    if lines := [str(each.line) for each in outside if not each.text.startswith("#")]:
        say(
            f"{source.path}, line {', '.join(lines)}: This text is outside an exercise, so it is not printed."
        )
    for span in spans:
        exercise, end = read_exercise(source, span, worded), span.blocks[-1].line
        blocks, start = (
            [each for each in source.shown if start < each.line < end and each not in outside],
            end,
        )
        texts = [
            f"```\n{block.text}\n```" if block.role == "code" else worded(source, block)
            for block, following in pairwise([*blocks, blocks[-1]])
            if block.role in ("prose", "code") and following.role != "options"
        ]
        whole = exercise.problem
        parts = whole.parts if isinstance(whole, Parts) and whole.options() else {"": whole}
        for part, problem in parts.items():
            _check(source, span, problem)
            task = problem.question if isinstance(problem, Choice) else part and f"Find `{part}`."
            text = _NOT_FOR_STUDENTS.sub("", "\n\n".join([*texts, task])).strip()
            yield f"{span.name} {part}".strip(), Drill(text, None, problem, [], exercise.explanation)


def _check(source: Source, span: Span, problem: Problem) -> None:
    try:
        options = options_of(problem, Numbers(""))
        if len(options) < (2 if problem.options() else 3):
            raise ValueError(MORE_MISTAKES)
        if any(re.search(r"(?i)\b(of the above|both [a-d] and [a-d])\b", each.text) for each in options):
            raise ValueError("The options are shuffled, so none may refer to the places of the others.")
    except ValueError as error:
        raise SourceError(source.path, span.blocks[0].line, str(error)) from error
