"""The files in a folder or a zip, within limits. Links and escaping paths are refused one by one."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256
from pathlib import Path, PureWindowsPath

from logitcourse.classroom.intake.names import composed, from_zip, unused
from logitcourse.files.digests import digest

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 100 * MEGABYTE
MAX_STUDENT_BYTES = 200 * MEGABYTE
MAX_STUDENT_FILES = 500
MAX_DEPTH = 20
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 700

UTF8_FLAG = 0x800
LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
# RuntimeError is zipfile's word for a password, or a compression that it lacks.
UNREADABLE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Entry:
    """A file that has not been read yet. One with no `read` and no `refusal` is a folder."""

    parts: tuple[str, ...]
    size: int = 0
    read: Callable[[], bytes] | None = None
    refusal: str = ""

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_folder(self) -> bool:
        return self.read is None and not self.refusal

    def inside(self) -> "Entry":
        """The same entry, seen from inside its top folder."""
        return replace(self, parts=self.parts[1:])


@dataclass
class Contents:
    """What one student handed in: the files by path, and why each of the others was refused."""

    files: dict[str, bytes] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)

    def digest(self) -> str:
        hashes = sorted((composed(name), sha256(data).hexdigest()) for name, data in self.files.items())
        return digest([hashes, sorted(self.refused.items())])


def is_notebook(path: str) -> bool:
    """Browsers and mail programs add endings of their own, as in hw.ipynb.txt."""
    name = path.rpartition("/")[2].lower()
    return ".ipynb" in name and not name.endswith((".zip", ".pdf", ".html"))


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def may_hold_work(path: str) -> bool:
    return is_notebook(path) or is_zip(path)


def _is_litter(name: str) -> bool:
    """Hidden files, such as .ipynb_checkpoints, and others that systems leave behind."""
    return name in LITTER or name.startswith(".")


def folder_entries(folder: Path, leave_out: Path | None = None, at: tuple[str, ...] = ()) -> Iterator[Entry]:
    try:
        children = sorted(folder.iterdir())
    except OSError as error:
        yield Entry(at or (folder.name,), refusal=f"it cannot be opened ({error.strerror})")
        return
    for path in children:
        if _is_litter(path.name) or path == leave_out:
            continue
        parts = (*at, os.fsencode(path.name).decode("utf-8", "replace"))
        status = path.lstat()
        if stat.S_ISREG(status.st_mode):
            yield Entry(parts, status.st_size, path.read_bytes)
        elif not stat.S_ISDIR(status.st_mode):
            yield Entry(parts, refusal="it is a link, or not an ordinary file")
        elif len(parts) >= MAX_DEPTH:
            yield Entry(parts, refusal=f"it is {MAX_DEPTH} folders deep")
        else:
            yield Entry(parts)
            yield from folder_entries(path, leave_out, parts)


def zip_entries(archive: zipfile.ZipFile, at: tuple[str, ...] = ()) -> Iterator[Entry]:
    for member in archive.infolist():
        name = member.filename if member.flag_bits & UTF8_FLAG else from_zip(member.filename)
        path = PureWindowsPath(name)  # which splits at both kinds of slash
        parts = (*at, *path.parts)
        if path.anchor or ".." in path.parts:
            yield Entry((*at, name), refusal="its path leads out of the zip")
        elif not path.parts or any(map(_is_litter, path.parts)):
            continue
        elif stat.S_ISLNK(member.external_attr >> 16):
            yield Entry(parts, refusal="it is a link")
        elif member.filename.endswith(("/", "\\")):
            yield Entry(parts)
        else:
            yield Entry(parts, member.file_size, partial(_read_member, archive, member))


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Only deflate can be unpacked a little at a time, so only it is held to the size that it declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is not compressed in the usual way")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def read_entries(entries: Iterable[Entry]) -> Contents:
    """Read one student's files, and unpack a zip of their own."""
    contents = Contents()
    files_left, bytes_left = MAX_STUDENT_FILES, MAX_STUDENT_BYTES
    waiting = [(entry, False) for entry in _last_first(entries)]
    while waiting:
        entry, is_zipped = waiting.pop()
        files_left -= 1
        if files_left < 0:
            contents.refused[f"{entry.path} and the rest"] = f"there are over {MAX_STUDENT_FILES} files"
            break
        if entry.read is None:
            contents.refused[entry.path] = entry.refusal
        elif _is_too_long(entry):
            contents.refused[entry.path[:MAX_NAME_BYTES]] = "its path is too long"
        elif entry.size > MAX_FILE_BYTES:
            contents.refused[entry.path] = f"it is larger than {MAX_FILE_BYTES // MEGABYTE} MB"
        elif entry.size > bytes_left:
            contents.refused[entry.path] = f"the files pass {MAX_STUDENT_BYTES // MEGABYTE} MB in all"
        elif is_zip(entry.path) and is_zipped:
            contents.refused[entry.path] = "it is a zip inside the student's own zip"
        else:
            bytes_left -= entry.size
            try:
                data = entry.read()
                if is_zip(entry.path):
                    inside = zip_entries(zipfile.ZipFile(io.BytesIO(data)), entry.parts)
                    waiting += [(each, True) for each in _last_first(inside)]
                else:
                    contents.files[unused(entry.parts, contents.files)] = data
            except UNREADABLE as error:
                contents.refused[entry.path] = f"it cannot be read ({error})"
    return contents


def _last_first(entries: Iterable[Entry]) -> list[Entry]:
    """Notebooks are read first, so that a heap of other files never crowds one out."""
    files = [entry for entry in entries if not entry.is_folder]
    return sorted(files, key=lambda entry: (not may_hold_work(entry.path), entry.path))[::-1]


def _is_too_long(entry: Entry) -> bool:
    sizes = [len(part.encode()) for part in entry.parts]
    return len(sizes) > MAX_DEPTH or max(sizes) > MAX_NAME_BYTES or sum(sizes) > MAX_PATH_BYTES
