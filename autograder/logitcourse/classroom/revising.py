"""What a release will put in the class folder, so that no correction made there is undone.

The key and the wording each exist three times: in the instructor's own files, in the class folder, and as
the last release left them. Whichever of the first two has changed since then is the one that counts.
"""

from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from logitcourse.assignment import Assignment, is_built_in, is_verify, read_notebook
from logitcourse.authoring.build import graded_notebook, student_notebook
from logitcourse.authoring.data_files import files_beside, named_files
from logitcourse.classroom.store.folder import ClassFolder
from logitcourse.classroom.store.handouts import origin
from logitcourse.classroom.store.secret import class_secret, secret_path
from logitcourse.files.writing import write
from logitcourse.notebooks.cells import role, without_forms
from logitcourse.randomising.editions import is_another, seed_of


@dataclass
class Draft:
    key: str
    source: NotebookNode
    files: dict[str, bytes]  # handed out beside the notebook
    key_files: dict[str, bytes] = field(default_factory=dict)  # read by the key alone
    records: dict[Path, bytes] = field(default_factory=dict)  # what the next release will compare with
    notes: list[str] = field(default_factory=list)

    def beside(self, notebook: Path, key: Path) -> dict[Path, bytes]:
        """Its other files, by where they go if the notebook and the key go there."""
        pairs = [(notebook, self.files), (key, self.key_files)]
        return {path.parent / name: data for path, files in pairs for name, data in files.items()}

    def staged(self, home: Path, name: str) -> Assignment:
        """The draft as the grader would have it, with no other file in reach."""
        notebook, key = home / "source" / f"{name}.ipynb", home / "keys" / f"{name}.py"
        write(notebook, nbformat.writes(self.source))
        write(key, self.key)
        for path, content in self.beside(notebook, key).items():
            write(path, content)
        return Assignment(notebook, key)


def is_in(folder: ClassFolder) -> bool:
    return folder.source.is_file() and folder.key.is_file()


def as_it_stands(folder: ClassFolder) -> Draft:
    """The class folder's own edition, with any corrections."""
    files = {name: path.read_bytes() for name, path in files_beside(folder.source).items()}
    key = _text(folder.key)
    return Draft(key, read_notebook(folder.source), files, _key_files(key, folder.key))


def draft(found: Assignment, folder: ClassFolder, edition: str | None, replace: bool) -> Draft:
    """With `replace`, the instructor's own files count, whatever has changed in the class folder."""
    if is_in(folder) and is_built_in(found.notebook_path):
        return as_it_stands(folder)  # whatever has become of the package's own copy since

    secret = class_secret(folder.root)
    mine = Assignment(found.notebook_path, found.key_path, edition or seed_of(secret.hex(), found.name))
    last = folder.records / "as-released"
    last_key, last_source = last / folder.key.name, last / folder.source.name
    records = {last_key: mine.key_text.encode()} | ({secret_path(folder.root): secret} if mine.chosen else {})
    if not is_built_in(found.notebook_path):
        records[folder.origin] = origin(found.key_path)
    notes = []
    compare = is_in(folder) and not replace

    key = mine.key_text
    if is_in(folder):
        _keep_the_edition(mine, folder)
    if compare:
        key_before = _text(last_key) if last_key.exists() else None
        if _keeps(found.key_path, folder.key, key, _text(folder.key), key_before):
            key = _text(folder.key)
            notes.append(f"Your corrected key, {folder.key}, stays.")

    source = _worded_by(key, mine)
    records[last_source] = nbformat.writes(source).encode()
    if compare:
        theirs = read_notebook(folder.source)
        if last_source.exists():
            before = wording(read_notebook(last_source))
            if _keeps(found.notebook_path, folder.source, wording(source), wording(theirs), before):
                source = theirs
                notes.append(f"Your corrected wording, in {folder.source}, stays.")
        elif wording(source) != wording(theirs):
            notes.append(f"The earlier wording is kept in {folder.earlier_releases}.")

    files = as_it_stands(folder).files if is_in(folder) else {}
    seen = "\n".join(cell.source for cell in student_notebook(source).cells if role(cell) != "aid")
    for name, path in named_files(seen, found.notebook_path.parent).items():
        is_a_key = name.startswith("keys/") or path.is_relative_to(folder.root / "keys")
        if is_a_key or path == found.notebook_path:
            continue
        content, before_path = path.read_bytes(), last / "files" / name
        records[before_path] = content
        earlier = before_path.read_bytes() if before_path.exists() else None
        in_folder = folder.source.parent / name
        if not (compare and name in files and _keeps(path, in_folder, content, files[name], earlier)):
            files[name] = content
    return Draft(key, source, files, _key_files(key, found.key_path), records, notes)


def _keeps(own: Path, in_folder: Path, mine: object, theirs: object, before: object) -> bool:
    """Whether the class folder's version is the corrected one. `before` is None if nothing records it."""
    if theirs in (mine, before):
        return False
    if mine == before:
        return True
    why = "differ, and nothing says which is corrected" if before is None else "have both been changed"
    raise ValueError(
        f"{own} and {in_folder} {why}. Neither has been touched. Bring every correction into the first, "
        "and release with --replace."
    )


def _keep_the_edition(mine: Assignment, folder: ClassFolder) -> None:
    theirs = Assignment(folder.source, folder.key).chosen
    if mine.chosen and theirs and is_another(mine.variants, mine.chosen, theirs):
        raise ValueError(
            "The class would get another edition than the one it has: a list in VARIANTS has been added, "
            "removed, reordered or changed in length, or records/secret is lost. "
            "Undo that, or release it under another name."
        )


def _worded_by(key: str, mine: Assignment) -> NotebookNode:
    """The instructor's notebook, with the options and points of the key that counts."""
    corrected = Assignment(mine.notebook_path, mine.key_path, mine.edition)
    corrected.key_text = key
    return graded_notebook(corrected)


def wording(notebook: NotebookNode) -> list[str]:
    """What an author wrote. Running the notebook, with an id typed in, changes none of it."""
    written = [cell for cell in notebook.cells if role(cell) not in ("test", "aid") and not is_verify(cell)]
    return [without_forms(cell.source) for cell in written if cell.source.strip() and role(cell) != "id"]


def _key_files(key: str, key_path: Path) -> dict[str, bytes]:
    named = named_files(key, key_path.parent)
    return {name: path.read_bytes() for name, path in named.items() if path.suffix != ".py"}


def _text(path: Path) -> str:
    return decode_source(path.read_bytes())
