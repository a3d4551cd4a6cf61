"""Copy each hand-in to submitted/, under a name that is nobody else's, keeping whatever it replaces."""

from collections import defaultdict
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from pathlib import Path

from logitcourse.classroom import ClassroomError
from logitcourse.classroom.intake.downloads import HandIn, ids_in, open_download
from logitcourse.classroom.intake.files import Contents, folder_entries, is_notebook, read_entries
from logitcourse.classroom.intake.names import composed, folded, from_zip, portable, safe_name
from logitcourse.classroom.people import Person, Sender
from logitcourse.classroom.roster.class_list import ClassList
from logitcourse.classroom.roster.identity import identify
from logitcourse.classroom.store.folder import ClassFolder, write_json
from logitcourse.classroom.store.submissions import (
    EXCHANGE_FILES,
    TIMESTAMP,
    Receipt,
    exchange_files,
    filed,
    timestamp_text,
    write_files,
)
from logitcourse.classroom.tables import id_key
from logitcourse.files.writing import next_number


def file_download(folder: ClassFolder, path: Path, class_list: ClassList) -> list[str]:
    """Gives the students whose work it replaced."""
    if path.resolve() == folder.root or path.resolve().is_relative_to(folder.all_submitted):
        return []  # it is filed already
    with open_download(path, folder.name, folder.root, class_list.people) as (hand_ins, skipped):
        if not hand_ins:
            raise ClassroomError(" ".join([f"{path} holds no submissions.", *skipped[:10]]))
        places, replaced = Places(folder, class_list), []
        for hand_in in hand_ins:
            contents = _contents(folder, hand_in)
            student, note = places.find(hand_in, contents)
            if _file(folder, student, hand_in, contents, note) and student in places.receipts:
                replaced.append(student)
        write_json(folder.skipped, {"skipped": skipped})
    return replaced


class Places:
    """Which folder of submitted/ each hand-in of one download goes to."""

    def __init__(self, folder: ClassFolder, class_list: ClassList) -> None:
        self.folder, self.class_list = folder, class_list
        self.receipts = {student: Receipt.read(folder, student) for student in folder.students()}
        self.by_sender = defaultdict[Sender, list[str]](list)
        for student, receipt in self.receipts.items():
            sender = receipt.sender(student)
            self.by_sender[replace(sender, name=composed(from_zip(sender.name)))].append(student)
        # Other assignments count too: “Ann” cannot have a folder beside “ann”.
        self.spellings = {folded(path.name): path.name for path in folder.all_submitted.glob("*")}
        self.used: set[str] = set()

    @cached_property
    def from_platform(self) -> dict[Person | None, list[str]]:
        """The work that has come through Canvas or Moodle, by the one person whom that surely names."""
        found: dict[Person | None, list[str]] = defaultdict(list)
        for student, receipt in self.receipts.items():
            if receipt.platform and (person := self._surely(receipt.sender(student), "")):
                found[person].append(student)
        return found

    def _surely(self, sender: Sender, typed_id: str) -> Person | None:
        identity = identify(sender, typed_id, self.class_list)
        return identity.people[0] if len(identity.people) == 1 and not identity.flags else None

    def find(self, hand_in: HandIn, contents: Contents) -> tuple[str, str]:
        """The student whose work this replaces, or else a new one; and anything to note."""
        name = safe_name(hand_in.sender.label)
        known = [*self.by_sender.get(hand_in.sender, []), *([name] if name in self.receipts else [])]
        if not (known or hand_in.sender.platform or hand_in.loose) and self.from_platform:
            # A folder that the instructor has named for a student repairs what they handed in there.
            known = self.from_platform.get(self._surely(hand_in.sender, _id_in(contents)), [])
        known = [student for student in dict.fromkeys(known) if student not in self.used]

        student, note = self._earlier(hand_in, contents, known) if known else ("", "")
        if not student:
            names = (name if k == 1 else f"{name} ({k})" for k in count(1))
            student = next(each for each in names if self._is_free(each))
        self.used.add(student)
        self.spellings.setdefault(folded(student), student)
        return student, note

    def _is_free(self, name: str) -> bool:
        taken = name in self.used or name in self.receipts
        return not taken and self.spellings.get(folded(name), name) == name

    def _earlier(self, hand_in: HandIn, contents: Contents, known: list[str]) -> tuple[str, str]:
        """Of the work that came under this name before, the one that is surely the same student's."""
        digest = contents.digest()
        again = [each for each in known if digest in (self.receipts[each].digest, self.receipts[each].repair)]
        if again:
            return again[0], ""
        new_id = _id_in(contents)
        old_ids = {student: _id_in(filed(self.folder, student)) for student in known}
        if same_id := [student for student in known if old_ids[student] == new_id != ""]:
            return same_id[0], ""

        student, old_id = known[0], old_ids[known[0]]
        if not self._names_one_person(hand_in, student, old_id, new_id):
            return "", ""
        note = f"It replaced work with the id “{old_id}”, which is kept in records/."
        return student, note if old_id and new_id else ""

    def _names_one_person(self, hand_in: HandIn, student: str, old_id: str, new_id: str) -> bool:
        """Whether the name alone proves that, though the two notebooks do not have one id."""
        sender, receipt = hand_in.sender, self.receipts[student]
        if sender.platform:  # unless the file's name only looks like Canvas's, as hw_1_2_ann.ipynb does
            attachments = set(hand_in.originals.values()) & set(receipt.originals.values()) - {""}
            return not attachments or not hand_in.originals.keys().isdisjoint(receipt.originals)
        if receipt.platform or self.class_list.with_id(sender.name) or id_key(sender.name) == new_id:
            return True
        old, new = (self._surely(sender, each) for each in (old_id, new_id))
        if (old and new and old != new) or self.class_list.with_name(sender.name)[1:]:
            return False
        # The instructor names a folder, but anybody may call a file “homework”.
        return not (hand_in.loose and (receipt.loose or (old_id and new_id)))


def _id_in(contents: Contents) -> str:
    """The id that every notebook has. Namesakes' files may lie in one folder."""
    notebooks = [data for path, data in contents.files.items() if is_notebook(path)]
    ids = {id_key(next(ids_in([data]), "")) for data in notebooks}
    return ids.pop() if len(ids) == 1 else ""


def _contents(folder: ClassFolder, hand_in: HandIn) -> Contents:
    contents = read_entries(hand_in.entries)
    if hand_in.sender.platform:
        contents.files.pop(TIMESTAMP, None)  # only the student can have written it
    notebooks = [path for path in contents.files if is_notebook(path)]
    is_taken = any(path.startswith(f"{folder.notebook_name}/") for path in contents.files)
    if len(notebooks) == 1 and not is_taken:
        # nbgrader's own commands look for it by this name.
        contents.files[folder.notebook_name] = contents.files.pop(notebooks[0])
    return contents


def _file(folder: ClassFolder, student: str, hand_in: HandIn, contents: Contents, note: str) -> bool:
    """Says whether the work is new."""
    home, digest = folder.submitted(student), contents.digest()
    old = Receipt.read(folder, student) if home.exists() else Receipt()
    exchanged = exchange_files(home)
    is_repair = bool(old.platform) and not hand_in.sender.platform

    # The same download again leaves the folder alone, with any repair that has been made in it since.
    if digest == (old.repair if is_repair else old.digest) and not old.was_collected_over(exchanged):
        if not is_repair:
            replace(old, late=hand_in.late, originals=hand_in.originals).save(folder, student)
        return False

    files = portable(contents.files)
    receipt = replace(old, refused=contents.refused, timestamp=timestamp_text(files), note=note)
    receipt.replaced = list(dict.fromkeys(filter(None, [*old.replaced, old.digest, old.repair])))
    receipt.borrows_time = is_repair or (bool(exchanged) and TIMESTAMP not in files)
    if is_repair:
        receipt.repair = digest
    else:
        receipt = replace(receipt, **asdict(hand_in.sender), late=hand_in.late, originals=hand_in.originals)
        receipt.digest, receipt.repair, receipt.older_sheet = digest, "", old.sheet
        receipt.loose = hand_in.loose and (old.loose or not home.exists())
        receipt.filed_at = datetime.now(UTC).replace(tzinfo=None).isoformat(timespec="seconds")
    receipt.newest = max(old.newest, old.stamp, timestamp_text(exchanged))
    is_dated = receipt.stamp and receipt.newest and not is_repair
    receipt.is_older = receipt.stamp < receipt.newest if is_dated else digest in receipt.replaced[:-1]
    if receipt.borrows_time:
        files |= exchanged  # Collect then leaves it alone
        receipt.timestamp = timestamp_text(files)

    if not hand_in.sender.platform:
        work = Contents({path: files[path] for path in files if path not in EXCHANGE_FILES}, contents.refused)
        receipt.as_filed = work.digest()
    # If we are stopped in between, the receipt still says whose folder it is, but vouches for no files.
    if home.exists():
        replace(old, digest=old.digest if is_repair else "", repair="").save(folder, student)
    else:
        receipt.save(folder, student)
    _replace(folder, student, files)
    receipt.save(folder, student)
    return True


def _replace(folder: ClassFolder, student: str, files: dict[str, bytes]) -> None:
    home = folder.submitted(student)
    if home.exists() and read_entries(folder_entries(home)).files == files:
        return
    arriving = write_files(folder, files)
    if home.exists():
        home.rename(next_number(folder.earlier(student)))
    home.parent.mkdir(parents=True, exist_ok=True)
    arriving.rename(home)
