"""What students were given. After a correction, some still hand in work on an earlier handout."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path

from nbformat import NotebookNode

from logitcourse.assignment import Assignment, Mark
from logitcourse.authoring.data_files import files_beside
from logitcourse.checking.plain import Plain
from logitcourse.classroom.flags import Flag, flag
from logitcourse.classroom.store.folder import ClassFolder, read_json
from logitcourse.files.digests import digest
from logitcourse.files.writing import next_number, write
from logitcourse.notebooks.cells import name_of, role
from logitcourse.randomising.editions import in_words

OPTION = re.compile(r"^- \*\*([a-z])\.\*\* (.*\S)", re.MULTILINE)


def data_files(notebook_path: Path) -> dict[str, Path]:
    return {name: path for name, path in files_beside(notebook_path).items() if path.suffix != ".whl"}


def data_of(notebook_path: Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in data_files(notebook_path).items()}


def origin(key: Path) -> bytes:
    """The record of where an instructor's own key was released from."""
    return json.dumps({"key": str(key), "digest": digest(key.read_bytes())}).encode()


def unreleased_changes(folder: ClassFolder) -> list[str]:
    """An instructor's own key and the class folder's have one name, so the wrong one is easily corrected."""
    key = Path(read_json(folder.origin).get("key", folder.key))
    if not key.is_file() or key.read_bytes() == folder.key.read_bytes():
        return []
    if origin(key) == folder.origin.read_bytes():
        return []
    return [f"{key} has changed, but these grades follow {folder.key}. To use the change, release it again."]


def marking(folder: ClassFolder) -> str:
    """A digest of all that the instructor has given, and that a score depends on."""
    asked = [path.read_bytes() for path in (folder.source, folder.key, folder.released)]
    key = decode_source(asked[1])
    read_by_key = {name: path for name, path in files_beside(folder.key).items() if name.split("/")[0] in key}
    data = [
        {name: digest(path.read_bytes()) for name, path in files.items()}
        for files in (data_files(folder.released), data_files(folder.source), read_by_key)
    ]
    return digest((asked, data))


def hand_out(folder: ClassFolder, notebook: bytes) -> None:
    """Write the students' notebook and its files, and keep those that they replace, with their key."""
    key = folder.key_of_handout
    if folder.released.is_file():
        earlier = {folder.notebook_name: folder.released.read_bytes()} | data_of(folder.released)
        if earlier | data_of(folder.source) | {folder.notebook_name: notebook} != earlier:
            home = next_number(folder.earlier_handouts)
            for name, content in earlier.items():
                write(home / name, content)
            if key.exists():
                key.rename(home / key.name)
    write(folder.released, notebook)
    if not key.exists():
        write(key, folder.key.read_bytes())
    for name, path in files_beside(folder.source).items():
        write(folder.released.parent / name, path.read_bytes())


def that_differ(folder: ClassFolder, today: Assignment) -> list[tuple[Assignment, set[str]]]:
    """The handouts on which an answer may be right that today is wrong, each with those questions."""
    found, asked = [], prose_above(today.cells())
    present = today.setup, data_of(today.notebook_path)
    for path in [*sorted(folder.earlier_handouts.glob(f"*/{folder.notebook_name}")), folder.released]:
        handout, its_key = Assignment(path, folder.key), path.with_name(folder.key_of_handout.name)
        if (handout.setup, data_of(path)) != present:
            found.append((handout, set(asked)))
        reworded = {name for name, text in prose_above(handout.cells()).items() if text != asked.get(name)}
        if reworded and its_key.exists():
            as_it_was = Assignment(path, folder.key)
            as_it_was.key_text = decode_source(its_key.read_bytes())
            found += [(as_it_was, reworded)] if as_it_was.key_text != today.key_text else []
    return found


def prose_above(cells: list[NotebookNode]) -> dict[str, list[str]]:
    """The cells of prose above each answer, back to the answer before it."""
    asked, prose = {}, [""]
    for cell in cells:
        if role(cell) == "prose":
            prose.append(cell.source)
        elif role(cell) in ("answer", "written"):
            asked[name_of(cell)], prose = prose, [""]
    return asked


def fits_another(
    handouts: list[tuple[Assignment, set[str]]],
    student_id: str,
    answers: Mapping[str, Plain],
    marks: dict[str, Mark],
) -> list[Flag]:
    """A doubt, if answers that lost points would earn more on one of these handouts."""
    for handout, questions in handouts:
        lost = [name for name in marks if name in questions and marks[name].verdict.status == "incorrect"]
        with suppress(Exception):  # a key need not run on another day's set-up or files
            there = handout.mark(student_id, answers) if lost else {}
            if better := [name for name in lost if there[name].verdict.credit > marks[name].verdict.credit]:
                return [flag("earlier-handout", questions=in_words(better))]
    return []


def has_other_letters(offered: Iterable[str], notebook: NotebookNode) -> list[Flag]:
    """A doubt, if the student saw one of the options that the key has `offered` under another letter."""
    seen = {option for cell in notebook.cells for option in OPTION.findall(cell.source)}
    texts = {text for _, text in seen}
    for letter, text in OPTION.findall("\n".join(offered)):
        if text in texts and (letter, text) not in seen:
            return [flag("other-letters", option=text, letter=letter)]
    return []
