"""An instructor's own questions, from a file in the chapters' format."""

import re
from collections.abc import Iterator
from itertools import pairwise

from logitcourse.chapters.catalogue import worded
from logitcourse.chapters.exercise import read_exercise
from logitcourse.chapters.source import Source, SourceError
from logitcourse.checking.choice import Choice
from logitcourse.checking.problem import Parts
from logitcourse.drills.drill import Drill
from logitcourse.quizzes.options import options_of
from logitcourse.randomising.draw import Numbers

_NOT_FOR_STUDENTS = re.compile(r"\*\*Exercise [^*]*\*\*\s*|<!--.*?-->|\A# [^\n]*", re.DOTALL)


def own_questions(source: Source) -> Iterator[tuple[str, Drill]]:
    """Each exercise, with the text and code since the one before it. A list of options is one question."""
    spans, start = [span for span in source.spans if not span.is_retired], 0
    if not spans:
        raise SourceError(source.path, 1, "Begin each question with `**Exercise @its-name.**`.")
    for span in spans:
        exercise, end = read_exercise(source, span, worded), span.blocks[-1].line
        blocks, start = [block for block in source.shown if start < block.line < end], end
        texts = [
            f"```\n{block.text}\n```" if block.role == "code" else worded(source, block)
            for block, following in pairwise([*blocks, blocks[-1]])
            if block.role in ("prose", "code") and following.role != "options"
        ]
        whole = exercise.problem
        parts = whole.parts if isinstance(whole, Parts) and whole.options() else {"": whole}
        for part, problem in parts.items():
            try:
                if len(options_of(problem, Numbers(""))) < (2 if problem.options() else 3):
                    raise ValueError("Give it more mistakes, whose values differ clearly, with `Value(...)`.")
            except ValueError as error:
                raise SourceError(source.path, span.blocks[0].line, str(error)) from error
            task = problem.question if isinstance(problem, Choice) else part and f"Find `{part}`."
            text = _NOT_FOR_STUDENTS.sub("", "\n\n".join([*texts, task])).strip()
            yield f"{span.name} {part}".strip(), Drill(text, None, problem, [], exercise.explanation)
