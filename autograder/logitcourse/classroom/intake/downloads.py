"""Sort a download, plain or from Canvas or Moodle, into what each sender handed in."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.intake.files import (
    Entry,
    folder_entries,
    is_notebook,
    may_hold_work,
    read_entries,
    zip_entries,
)
from logitcourse.classroom.intake.names import composed
from logitcourse.classroom.people import Person, Sender
from logitcourse.classroom.platforms import PLATFORMS
from logitcourse.classroom.platforms.platform import PlatformFile
from logitcourse.randomising.draw import normal_id
from logitcourse.recording.typed_id import typed_id
from logitcourse.submission.findings import CannotGrade
from logitcourse.submission.reading import read_submission

# What programs add to a name that is taken.
COPY_OF = r"(?:copy[ _]of[ _])*"
COPY = r"(?:[ _-]*(?:\(\d+\)|copy\d*)|[ _-]+\d{1,2})*"


@dataclass
class HandIn:
    sender: Sender
    loose: bool = False  # named after a file, and anybody can give a file that name
    late: bool = False
    entries: list[Entry] = field(default_factory=list)
    originals: dict[str, str] = field(default_factory=dict)  # each path in the download: its attachment id


Download = tuple[list[HandIn], list[str]]  # and what belongs to no student, with the reason


@contextmanager
def open_download(
    path: Path, assignment: str, class_root: Path, people: Sequence[Person] = ()
) -> Iterator[Download]:
    path = path.resolve()
    with ExitStack() as stack:
        if path.is_dir():
            entries = list(folder_entries(path, leave_out=class_root))
        elif is_notebook(path.name):
            entries = [Entry((path.name,), path.stat().st_size, path.read_bytes)]
        else:
            try:
                entries = list(zip_entries(stack.enter_context(zipfile.ZipFile(path))))
            except (zipfile.BadZipFile, UnicodeError, NotImplementedError) as error:
                raise ClassroomError(
                    f"{path} is neither a folder nor a whole zip ({error}). Try downloading it again."
                ) from error
        yield _sort(entries, assignment, path.name if path.is_dir() else path.stem, people)


def _sort(entries: list[Entry], assignment: str, label: str, people: Sequence[Person]) -> Download:
    skipped = []
    while wrapper := _wrapper(entries, {assignment, label, "submissions", "submitted"}):
        skipped += [entry for entry in entries if entry.parts[0] != wrapper]
        entries = [entry.inside() for entry in entries if entry.parts[0] == wrapper and entry.parts[1:]]

    tops = _tops_with_work(entries)
    has_folders = any(entry.parts[1:] for entry in entries if entry.parts[0] in tops)
    from_platform = _platform_files(entries, people)
    hand_ins: dict[Sender, HandIn] = {}
    for entry in entries:
        top, original, loose = composed(entry.parts[0]), entry.path, False
        if named := from_platform.get(top):
            sender = named.sender
            # A name that is all dots would be a path out of the student's folder.
            entry = replace(entry, parts=entry.parts[1:] or (named.file.lstrip(".") or top,))
        elif entry.parts[1:] or entry.is_folder:
            sender, entry = Sender(top), entry.inside()
        elif _is_loose_work(entry, has_folders):
            stem = re.sub(r"(\.ipynb.*|\.zip|\.pdf)$", "", top, flags=re.IGNORECASE)
            # One notebook that bears the assignment's name: only its folder or zip says whose it is.
            sender, loose = Sender(label if len(tops) == 1 and stem.startswith(assignment) else stem), True
        else:
            skipped.append(entry)
            continue
        hand_in = hand_ins.setdefault(sender, HandIn(sender, loose))
        if entry.parts:
            hand_in.entries.append(entry)
        if not entry.is_folder:
            hand_in.originals[original] = named.attachment if named else ""
        hand_in.late |= bool(named and named.late)

    for hand_in in hand_ins.values():
        hand_in.entries = _this_assignment(hand_in.entries, assignment)
    _name_the_nameless(list(hand_ins.values()), assignment)
    reasons = [f"{e.path}: {e.refusal or 'it belongs to no student'}" for e in skipped if not e.is_folder]
    return list(hand_ins.values()), reasons


def _name_the_nameless(hand_ins: list[HandIn], assignment: str) -> None:
    """Anybody's file may be called “quiz (1)”, so the id in it makes a better name."""
    taken, nameless = {hand_in.sender for hand_in in hand_ins}, COPY_OF + re.escape(assignment) + COPY
    for hand_in in hand_ins:
        if not hand_in.sender.platform and re.fullmatch(nameless, hand_in.sender.name, re.IGNORECASE):
            hand_in.loose = True
            sender = Sender(next(_typed_ids(hand_in.entries), ""))
            if sender.name and sender not in taken:  # two with one id stay two, and are flagged
                hand_in.sender = sender
                taken.add(sender)


def _is_loose_work(entry: Entry, has_folders: bool) -> bool:
    """Whether a file outside every folder is a student's. Among loose notebooks, so is a PDF."""
    if "/" in entry.path or "\\" in entry.path:  # refused for leading out of the zip
        return False
    return may_hold_work(entry.path) or (entry.path.lower().endswith(".pdf") and not has_folders)


def _platform_files(entries: list[Entry], people: Sequence[Person] = ()) -> dict[str, PlatformFile]:
    """The top names that a platform wrote."""
    names = {composed(entry.parts[0]) for entry in entries}
    tops = set(map(composed, _tops_with_work(entries))) or names
    files = tops & {composed(entry.path) for entry in entries if not entry.parts[1:] and not entry.is_folder}
    loose = files if 2 * len(files) >= len(tops) else set()
    return dict(item for each in PLATFORMS.values() for item in each.read_names(names, loose, people).items())


def _tops_with_work(entries: list[Entry]) -> set[str]:
    return {entry.parts[0] for entry in entries if may_hold_work(entry.path) and not entry.refusal}


def _wrapper(entries: list[Entry], class_names: set[str]) -> str | None:
    """The one top folder, if it holds a class rather than one student's files."""
    tops = _tops_with_work(entries)
    if len(tops) != 1 or composed(top := tops.pop()) in _platform_files(entries):
        return None
    inside = [entry.inside() for entry in entries if entry.parts[0] == top and entry.parts[1:]]
    if _platform_files(inside):
        return top
    has_others = any(entry.parts[0] != top and entry.parts[1:] for entry in entries)
    if has_others and len(_tops_with_work(inside)) < 2:
        return None  # the others in a small class handed in no notebook
    if any(is_notebook(entry.path) and not entry.parts[1:] for entry in inside):
        ids = _typed_ids(inside)
        first = next(ids, "")
        return top if any(other != first for other in ids) else None
    return top if len(_tops_with_work(inside)) > 1 or (inside and top in class_names) else None


def _typed_ids(entries: list[Entry]) -> Iterator[str]:
    for entry in entries:
        if may_hold_work(entry.path):
            yield from ids_in(read_entries([entry]).files.values())


def ids_in(files: Iterable[bytes]) -> Iterator[str]:
    """The id typed in each of the files that is a notebook and has one."""
    for data in files:
        with suppress(CannotGrade):
            if found := normal_id(typed_id(read_submission(data))):
                yield found


def _this_assignment(entries: list[Entry], assignment: str) -> list[Entry]:
    """nbgrader gives a student a subfolder for each assignment: step into this one's."""
    inside = [entry.inside() for entry in entries if entry.parts[0] == assignment and entry.parts[1:]]
    beside = any(may_hold_work(entry.path) and not entry.parts[1:] for entry in entries)
    return inside if _tops_with_work(inside) and not beside else entries
