"""Put an assignment in a class folder: its source, its key, the students' notebook and the gradebook."""

from collections.abc import Callable
from datetime import UTC, datetime
from importlib.util import decode_source
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook, InvalidEntry
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import ComputeChecksums, LockCells, SaveCells
from sqlalchemy import NullPool, create_engine, inspect

from logitcourse.assignment import NO_ID, find_assignment, is_verify, read_notebook
from logitcourse.authoring.build import Stubs, follow_the_key, student_notebook
from logitcourse.authoring.data_files import files_beside
from logitcourse.authoring.instructions import install_cell
from logitcourse.authoring.trial import Disagreement, failure_on, try_out
from logitcourse.classroom import ClassroomError
from logitcourse.classroom.revising import Draft, as_it_stands, draft, is_in, wording
from logitcourse.classroom.roster.class_list import read_roster
from logitcourse.classroom.store.configuration import configure
from logitcourse.classroom.store.database import gradebook_errors
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.gradebook import open_book
from logitcourse.classroom.store.handouts import hand_out
from logitcourse.classroom.workers import spread
from logitcourse.files.writing import check_name, next_number, write
from logitcourse.notebooks.cells import INSTALL_CELL, INSTALL_LINE
from logitcourse.randomising.editions import in_words


def release_assignment(
    name_or_path: str,
    class_dir: Path,
    due: datetime | None = None,
    *,
    install: str | None = None,
    replace: bool = False,
    roster: Path | None = None,
    edition: str | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> ClassFolder:
    """Nothing is written unless the assignment passes its trial. `edition` overrules the folder's secret."""
    folder = ClassFolder.at(class_dir, Path(name_or_path).name.removesuffix(".md"))
    listed = roster or folder.roster
    ids = [person.own_id for person in read_roster(listed)] if listed.exists() else []
    with folder.running_the_key("release"):
        if name_or_path == folder.name and not Path(name_or_path).is_file() and is_in(folder):
            planned = as_it_stands(folder)
        else:
            found = find_assignment(name_or_path)
            check_name(found.name)
            folder = ClassFolder.at(class_dir, found.name)
            planned = draft(found, folder, edition, replace)
        _add_install_cell(planned, folder, install)
        disagreement = _try(planned, folder, ids)

    configure(class_dir)
    folder = ClassFolder.at(class_dir, folder.name)
    planned.source.cells = [cell for cell in planned.source.cells if not is_verify(cell)]
    with folder.locked(), gradebook_errors(folder):
        _create_gradebook(folder.course.db_url)
        enter_cells(folder, planned.source)
        _store(folder, planned)
        write_handout(folder, planned.source)
        with open_book(folder) as book:
            book.set_due(due.astimezone(UTC).replace(tzinfo=None) if due else book.due)
        if roster:
            write(folder.roster, roster.read_bytes())
    for note in planned.notes:
        say(note)
    if folder.grades.exists():
        say("Run `grade` to bring the grades up to date. Marks given by hand stay, and are not rescaled.")
    if disagreement:
        say(f"Check this: {disagreement}")
        say(f"The handout is as it was. Correct the key, or the model answer in {folder.source}.")
    else:
        beside = list(files_beside(folder.released))
        with_files = f", with {in_words(beside)} from the same folder" if beside else ""
        say(f"Hand out {folder.released}{with_files}")
    return folder


def _try(planned: Draft, folder: ClassFolder, ids: list[str]) -> str:
    """Raises unless the draft passes, or is out already. Then it gives the disagreement, if there is one."""
    with TemporaryDirectory() as home:
        try:
            staged = planned.staged(Path(home), folder.name)
            follow_the_key(planned.source, staged.questions(NO_ID))
            try_out(staged, planned.source)
            tried = spread(lambda each: (each, failure_on(staged, each)), iter(ids))
            if failing := dict(sorted(each for each in tried if each[1])):
                raise Disagreement(
                    f"The key has no answer on the numbers of {len(failing)} of the roster's {len(ids)} "
                    f"ids: {', '.join(failing)}. For the first, {next(iter(failing.values()))}\n"
                    "Change the set-up so that every id works, for example by drawing a larger sample."
                )
        except Disagreement as error:
            # A key corrected in the class folder may well overrule the model answer. That is no reason
            # to withhold a new deadline, so long as the students' notebook stays as it is.
            if not (is_in(folder) and planned.key == as_it_stands(folder).key and _is_out(planned, folder)):
                raise
            return str(error)
    return ""


def _is_out(planned: Draft, folder: ClassFolder) -> bool:
    """Whether the draft would change nothing but a key that has been corrected in the class folder."""
    stands = as_it_stands(folder)
    if (wording(planned.source), planned.files) != (wording(stands.source), stands.files):
        return False
    handout = read_notebook(folder.released) if folder.released.is_file() else None
    return handout is not None and wording(handout) == wording(student_notebook(planned.source))


def _add_install_cell(planned: Draft, folder: ClassFolder, install: str | None) -> None:
    """Once given, the cell stays through later releases. An empty address takes it out."""
    earlier = as_it_stands(folder).source.cells if is_in(folder) else []
    cells = [cell for cell in earlier if cell.source.startswith(INSTALL_LINE)]
    if install is not None:
        planned.files = {name: data for name, data in planned.files.items() if not name.endswith(".whl")}
        if install.endswith(".whl") and "://" not in install:
            planned.files[Path(install).name] = Path(install).read_bytes()
            install = Path(install).name
        cells = [new_code_cell(install_cell(install), id=INSTALL_CELL)] if install else []
    others = [cell for cell in planned.source.cells if not cell.source.startswith(INSTALL_LINE)]
    at = next((k for k, cell in enumerate(others) if cell.cell_type == "code"), 0)
    planned.source.cells = [*others[:at], *cells, *others[at:]]


def _store(folder: ClassFolder, planned: Draft) -> None:
    if not (folder.key.is_file() and decode_source(folder.key.read_bytes()) == planned.key):
        _replace(folder, folder.key, planned.key.encode())
    _replace(folder, folder.source, nbformat.writes(planned.source).encode())
    for path, content in planned.beside(folder.source, folder.key).items():
        _replace(folder, path, content)
    for path in [*folder.source.parent.glob("*.whl"), *folder.released.parent.glob("*.whl")]:
        if path.name not in planned.files:
            path.unlink()
    for path, content in planned.records.items():
        write(path, content)


def enter_cells(folder: ClassFolder, source: NotebookNode) -> None:
    """Enter the cells in the gradebook, by nbgrader's own steps."""
    course = folder.course
    with Gradebook(course.db_url, course.course_id) as gradebook:
        gradebook.update_or_create_assignment(folder.name)
    notebook = nbformat.from_dict(source)
    resources = {"nbgrader": {"assignment": folder.name, "notebook": folder.name, "db_url": course.db_url}}
    for step in (LockCells(), Stubs(), ComputeChecksums()):
        step.preprocess(notebook, resources)
    try:
        SaveCells().preprocess(notebook, resources)
    except (RuntimeError, InvalidEntry) as error:
        raise ClassroomError(f"{error}. Release the new version under another name.") from error


def write_handout(folder: ClassFolder, source: NotebookNode) -> None:
    notebook, _ = ComputeChecksums().preprocess(student_notebook(source), {})
    hand_out(folder, nbformat.writes(notebook).encode())


def _create_gradebook(url: str) -> None:
    """nbgrader would stamp a new gradebook's version with a program that must be on the PATH."""
    with create_engine(url, poolclass=NullPool).begin() as connection:
        if set(inspect(connection).get_table_names()) <= {"alembic_version"}:
            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


def _replace(folder: ClassFolder, path: Path, content: bytes) -> None:
    """The instructor may have edited the old file, so keep it."""
    if path.exists() and path.read_bytes() != content:
        write(next_number(folder.earlier_releases) / path.name, path.read_bytes())
    write(path, content)
