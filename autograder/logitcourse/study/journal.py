"""The learner's record: a line of JSON for each attempt.

It is written twice. The file beside the notebooks is the one to carry to another machine. The file in the
home folder takes in the attempts from that one, and so follows the learner from folder to folder. Nothing
counts lines, only different attempts, so a line that is in both files counts once.

Two learners may work in one folder. So each line says where it was written, and with which home file.
"""

import json
import os
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from logitcourse.chapters.catalogue import asked, exercises
from logitcourse.chapters.exercise import Exercise
from logitcourse.checking.verdict import Verdict
from logitcourse.files.digests import digest
from logitcourse.study.copies import top_of_the_copy

JOURNAL = Path.cwd() / "logitcourse-progress.jsonl"


class Attempt(NamedTuple):
    exercise: str
    status: str
    mistake: str | None
    chapter: int | str | None


def home_journal() -> Path:
    return Path(os.environ.get("LOGITCOURSE_PROGRESS") or Path.home() / ".logitcourse" / "progress.jsonl")


def note(exercise: str, verdict: Verdict) -> None:
    if verdict.status == "unattempted" or os.environ.get("NBGRADER_EXECUTION"):
        return
    attempt = Attempt(exercise, verdict.status, verdict.mistake, verdict.chapter)
    attempts()  # so that older attempts are gathered first, and this one is the last
    failures = []
    for journal in (JOURNAL, home_journal()):
        try:
            _append(journal, [attempt])
        except OSError as error:
            failures.append(error)
    if len(failures) == 2:
        warnings.warn(f"Your progress was not saved: {failures[0]}", stacklevel=4)


def last_written(folder: Path) -> int:
    """When an attempt was last noted in this folder, in nanoseconds."""
    return max((file.stat().st_mtime_ns for file in _journals_in(folder)), default=0)


def attempts(folder: Path | None = None) -> list[Attempt]:
    """Every attempt, oldest first, with those from this folder up to the top of its copy of the course."""
    folder = folder or JOURNAL.parent
    top = top_of_the_copy(folder)
    nearby = [
        file for each in (folder, *folder.parents) if each.is_relative_to(top) for file in _journals_in(each)
    ]
    gathered = _read(home_journal())
    known = set(gathered)
    new = [attempt for file in nearby for attempt in _read(file) if attempt not in known]
    if new:
        with suppress(OSError):  # they are still counted, from where they are
            _append(home_journal(), new)
    return gathered + new


def solved(made: list[Attempt]) -> set[str]:
    """A learner who solved an exercise keeps the credit when another takes its place."""
    names = {attempt.exercise for attempt in made if attempt.status == "correct"}
    return names | {old.successor for old in exercises().values() if old.successor and old.name in names}


def next_exercise(made: list[Attempt]) -> Exercise | None:
    """The first unsolved exercise from the last one tried onwards, or else the first that was left behind.

    Run All repeats old attempts, and those do not count as trying.
    """
    names, done = list(asked()), solved(made)
    tried = [attempt.exercise for attempt in dict.fromkeys(made) if attempt.exercise in asked()]
    start = names.index(tried[-1]) if tried else 0
    return next((asked()[name] for name in names[start:] + names[:start] if name not in done), None)


def _journals_in(folder: Path) -> list[Path]:
    # The star takes in "logitcourse-progress (1).jsonl", as a browser names a second download.
    return sorted(folder.glob("logitcourse-progress*.jsonl"))


def _signature(journal: Path) -> dict[str, str]:
    places = {"folder": journal.parent, "home": home_journal()}
    return {name: digest(str(path.resolve()))[:8] for name, path in places.items()}


def _read(journal: Path) -> list[Attempt]:
    """This learner's lines. One that a crash has cut short is passed over."""
    found, ours, is_home = [], _signature(journal), journal == home_journal()
    with suppress(OSError):
        for line in journal.read_bytes().splitlines():
            with suppress(ValueError, TypeError, AttributeError):
                fields = json.loads(line)
                signed = {name: fields.pop(name, ours[name]) for name in ours}
                # A file that was written in another folder has been carried here by its owner.
                is_theirs = signed["folder"] == ours["folder"] and signed["home"] != ours["home"]
                attempt = Attempt(**fields)
                is_sound = all(isinstance(field, str | int | None) for field in attempt)
                if is_sound and (is_home or not is_theirs):
                    found.append(attempt)
    return found


def _append(journal: Path, new: Iterable[Attempt]) -> None:
    journal.parent.mkdir(parents=True, exist_ok=True)
    signed = _signature(journal)
    with journal.open("a", encoding="utf-8") as file:
        # The line break comes first, so that a line cut short by a crash cannot spoil the next.
        file.write("".join("\n" + json.dumps(attempt._asdict() | signed) for attempt in new))
