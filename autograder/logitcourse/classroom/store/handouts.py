"""What students were given. After a correction, some still hand in work on an earlier handout."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from nbformat import NotebookNode

from logitcourse.assignment import Assignment, Mark
from logitcourse.authoring.files import files_beside
from logitcourse.checking.plain import Plain
from logitcourse.classroom.store.folder import ClassFolder, next_number
from logitcourse.editions import in_words
from logitcourse.writing import write

OPTION = re.compile(r"^- \*\*([a-z])\.\*\* (.*\S)", re.MULTILINE)


def data_files(notebook_path: Path) -> dict[str, Path]:
    return {name: path for name, path in files_beside(notebook_path).items() if path.suffix != ".whl"}


def data_of(notebook_path: Path) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in data_files(notebook_path).items()}


def hand_out(folder: ClassFolder, notebook: bytes) -> None:
    """Write the students' notebook and its files, and keep those that they replace."""
    if folder.released.is_file():
        earlier = {folder.notebook_name: folder.released.read_bytes()} | data_of(folder.released)
        if earlier | data_of(folder.source) | {folder.notebook_name: notebook} != earlier:
            home = next_number(folder.earlier_handouts)
            for name, content in earlier.items():
                write(home / name, content)
    write(folder.released, notebook)
    for name, path in files_beside(folder.source).items():
        write(folder.released.parent / name, path.read_bytes())


def with_other_numbers(folder: ClassFolder, today: Assignment) -> list[Assignment]:
    """The handouts whose set-up cells or data are not those that the key is given today."""
    paths = [*sorted(folder.earlier_handouts.glob(f"*/{folder.notebook_name}")), folder.released]
    handouts = [Assignment(path, folder.key) for path in paths]
    present = today.setup, data_of(today.notebook_path)
    return [each for each in handouts if (each.setup, data_of(each.notebook_path)) != present]


def fits_other_numbers(
    handouts: list[Assignment], student_id: str, answers: Mapping[str, Plain], marks: dict[str, Mark]
) -> list[str]:
    """A doubt, if answers that lost points would earn more on another handout's numbers."""
    lost = [name for name, mark in marks.items() if mark.verdict.status == "incorrect"]
    for handout in handouts if lost else []:
        with suppress(Exception):  # today's key need not run on an earlier set-up
            there = handout.mark(student_id, answers)
            if better := [name for name in lost if there[name].score > marks[name].score]:
                return [
                    f"It lost points for {in_words(better)} that it earns on the numbers of an earlier "
                    "handout, whose set-up or data you have since changed. Mark that in formgrader."
                ]
    return []


def has_other_letters(offered: Iterable[str], notebook: NotebookNode) -> list[str]:
    """A doubt, if the student saw one of the options that the key has `offered` under another letter."""
    seen = {option for cell in notebook.cells for option in OPTION.findall(cell.source)}
    texts = {text for _, text in seen}
    for letter, text in OPTION.findall("\n".join(offered)):
        if text in texts and (letter, text) not in seen:
            return [
                f"The option “{text}” is {letter} in the key, but has another letter in this notebook. "
                "Put the key's options back in their order, or mark that question in formgrader."
            ]
    return []
