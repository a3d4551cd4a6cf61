"""Files are written whole or not at all, so a killed run or a full disk leaves nothing half made."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write(path: Path, content: str | bytes) -> None:
    """A file that already holds this is left alone."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    if not (path.is_file() and path.read_bytes() == data):
        with replacing(path) as partial:
            partial.write_bytes(data)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Where to write a file that then takes the place of `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    yield partial
    partial.replace(path)


def next_number(folder: Path) -> Path:
    """An unused path in `folder`: 1, then 2, and so on."""
    folder.mkdir(parents=True, exist_ok=True)
    taken = [int(path.name) for path in folder.iterdir() if path.name.isdecimal()]
    return folder / str(max(taken, default=0) + 1)


def check_name(name: str) -> None:
    """The name of an assignment or a quiz becomes that of a folder."""
    if not re.fullmatch(r"\w[\w .-]*", name):
        raise ValueError(
            f"A name may hold only letters, digits, spaces, dots and dashes, and {name!r} has more."
        )
