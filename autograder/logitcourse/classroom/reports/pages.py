"""A student's feedback, the class report and the marking page: single pages, with nothing to fetch."""

import base64
import hashlib
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import mean, median

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from logitcourse.chapters.catalogue import chapter_called
from logitcourse.classroom.reports.class_figures import Success, commonest_mistakes
from logitcourse.classroom.reports.marks_file import rows_to_mark
from logitcourse.classroom.reports.prose import prose
from logitcourse.classroom.reports.questions import Asked, outputs_of
from logitcourse.classroom.reports.standing import Standing
from logitcourse.classroom.reports.standings import Standings
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.marks import Grade
from logitcourse.classroom.store.results import Answer
from logitcourse.classroom.tables import number
from logitcourse.files.writing import replacing

BINS = 10
SIGNS = {"correct": "✓", "partly": "◐", "incorrect": "✗", "unattempted": "○", "written": "›"}


@cache
def chapter(which: int | str) -> str:
    """Where to read, as in “chapter 3, 03-adjacent.ipynb”."""
    source = chapter_called(which)
    return f"chapter {source.number}, {source.path.stem}.ipynb" if source else f"chapter {which}"


def tone(mark: Grade, answer: Answer | None) -> str:
    """It follows the score that stands, whatever the checker made of the answer."""
    if mark.needs_marking or mark.score is None or not mark.points:
        return "written"
    if mark.score - mark.extra >= mark.points:
        return "correct"
    if mark.score > 0:
        return "partly"
    return "unattempted" if answer and answer.status == "unattempted" else "incorrect"


def lines(answer: Answer) -> list[str]:
    """The checker's message, with each part's tick at the start of a line."""
    ticks = [f"✓ {name}" for name in answer.parts] if answer.status == "correct" else []
    return [line for line in re.split(r"\n| (?=[✓✗○] )", answer.message) if line] + ticks


def commands(folder: ClassFolder, standing: Standing) -> list[str]:
    """What an instructor can copy, to take the next step for a flagged row."""
    people = [*standing.identity.people[:1], *standing.identity.others][:3]
    ids = [person.own_id or min(person.platform_ids.values()) for person in people] or ["ID"]
    found = []
    for command, _, option in (each.command.partition(" ") for each in standing.flags):
        row = [standing.student] if command == "settle" else []
        for extra in [[option, each] for each in ids] if option else [[]]:
            options = [*extra, "--class-dir", str(folder.root)]
            words = [*options, "--", *row] if standing.student.startswith("-") else [*row, *options]
            found.append(" ".join(map(_quoted, ["logitcourse", command, folder.name, *words])))
    return list(dict.fromkeys(found))


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w./:-]+", word):
        return word
    # Windows' shells know only double quotes, and these signs would act even inside them.
    return '"' + re.sub('["%$`]', "?", word) + '"' if os.name == "nt" else shlex.quote(word)


def _printable(value: object) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in str(value))


TEMPLATES = Environment(
    loader=PackageLoader("logitcourse.classroom.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(number=number, chapter=chapter, prose=prose, lines=lines)
TEMPLATES.globals.update(signs=SIGNS, tone_of=tone, script_hash="")


def feedback_page(folder: ClassFolder, standing: Standing, questions: dict[str, Asked]) -> str:
    return TEMPLATES.get_template("feedback.html").render(
        title=f"{folder.name}: feedback for {standing.name or standing.student}",
        standing=standing,
        result=standing.result,
        questions=questions.values(),
        figures=outputs_of(folder, standing.student, only_figures=True),
    )


def _main_part(page: Path) -> Markup:
    """Students' words are escaped, so these tags are the template's own. The report has the questions."""
    main = page.read_text(encoding="utf-8").partition("<main>")[2].partition("</main>")[0]
    return Markup(re.sub(r"<aside.*?</aside>", "", main, flags=re.DOTALL))


def report_page(standings: Standings, questions: dict[str, Asked], remarks: list[str]) -> Iterator[str]:
    """A piece at a time. Each student's feedback is read from their page, and let go again."""
    folder, max_score, points = standings.folder, standings.max_score, standings.book.points
    scores = [standing.score for standing in standings.graded if standing.score is not None]
    in_bin = Counter(min(int(round(BINS * score / (max_score or 1), 6)), BINS - 1) for score in scores)
    return TEMPLATES.get_template("report.html").generate(
        title=f"{folder.name}: class report",
        folder=folder,
        feedback_of=lambda student: _main_part(folder.page(student)),
        commands=commands,
        standings=standings.rows,
        max_score=max_score,
        scores=scores,
        mean=mean(scores or [0]),
        median=median(scores or [0]),
        histogram=[(100 * k // BINS, in_bin[k]) for k in range(BINS)],
        questions={name: Success(each, points[name], standings.graded) for name, each in questions.items()},
        mistakes=commonest_mistakes(standings.graded),
        remarks=remarks,
    )


def marking_page(standings: Standings, questions: dict[str, Asked]) -> Iterator[str]:
    """It holds all that it needs, and saves a marks file. One student's figures are held at a time."""
    folder = standings.folder
    students = [(each, rows) for each in standings.graded if (rows := rows_to_mark(each))]
    asked = {row["question"] for _, rows in students for row in rows}
    script = Path(__file__).with_name("templates").joinpath("marking.js").read_text(encoding="utf-8")
    return TEMPLATES.get_template("marking.html").generate(
        title=f"{folder.name}: marking",
        folder=folder,
        questions=questions,
        to_mark=[each for each in questions.values() if each.name in asked],
        students=students,
        outputs_of=outputs_of,
        script=Markup(script),
        # The browser then runs this script and no other, whatever a student may have written.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def summary(standings: Standings, remarks: list[str], returned: list[Standing]) -> str:
    """For the terminal, which no student's words may steer."""
    template = TEMPLATES.overlay(autoescape=False, finalize=_printable).get_template("summary.txt")
    return template.render(standings=standings, folder=standings.folder, remarks=remarks, returned=returned)


def write_pieces(path: Path, pieces: Iterator[str]) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        file.writelines(piece.encode("utf-8", "replace") for piece in pieces)
