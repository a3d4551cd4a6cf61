"""Where each exercise stands in the course, read from the chapters' sources."""

import os
import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from logitcourse.cells import SOLUTION, without_markers
from logitcourse.paths import COURSE, SOLUTIONS, chapters

RECORD = ".logitcourse-versions.json"  # it marks the top of a learner's copy
MAX_DEPTH = 3  # of the subfolders in which a chapter is looked for

CHECK = re.compile(r"""^check\(\s*["']([^"']+)["'].*""", re.MULTILINE)
_LANDMARK = re.compile(
    r"^```(?s:.*?\n(?P<code>.*?))^```|^#+ (?P<heading>.*)|\*\*Exercise (?P<number>\d+[a-z]?\.\d+)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Place:
    """An exercise's number, such as "3.2", its chapter, the heading above it, and its solution's code."""

    name: str
    number: str
    chapter: str
    heading: str
    code: str


@cache
def places() -> dict[str, Place]:
    """By the exercise's name, in reading order."""
    found = {}
    for chapter, source in chapters().items():
        heading = number = ""
        for mark in _LANDMARK.finditer(source.read_text(encoding="utf-8")):
            heading, number, cell = mark["heading"] or heading, mark["number"] or number, mark["code"] or ""
            for call in CHECK.finditer(cell) if SOLUTION.search(cell) else []:
                code = textwrap.dedent(without_markers(cell[: call.start()])).strip()
                found[call[1]] = Place(call[1], number, chapter, heading, code)
    return found


def title_of(source: Path) -> str:
    """A notebook's title, such as "3. Adjacent categories"."""
    return source.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")


def anchor(heading: str) -> str:
    """JupyterLab's name for a heading, so that one link to a section serves the site too."""
    return heading.replace(" ", "-")


def topics_of(chapter: str) -> list[str]:
    """The practice topics that a chapter offers."""
    text = chapters()[chapter].read_text(encoding="utf-8")
    return list(dict.fromkeys(re.findall(r'practice\("([\w-]+)"', text)))


def practice_notebook(question: str) -> str | None:
    """The notebook that marks this question of an assignment, if it is one."""
    for source in sorted(SOLUTIONS.glob("a[0-9]*.md")):
        if f'question="{question}"' in source.read_text(encoding="utf-8"):
            return f"practice-{source.stem.removeprefix('a')}.ipynb"
    return None


def course_notebooks() -> list[Path]:
    return sorted(COURSE.glob("*.ipynb"))


def notebooks_in(folder: Path, depth: int = MAX_DEPTH) -> list[Path]:
    """Those in a learner's folder and its subfolders, but not in a hidden one or in another copy."""
    found = []
    with suppress(OSError):
        for path in sorted(folder.iterdir()):
            if path.suffix == ".ipynb" and not path.is_dir():
                found.append(path)
            elif depth and _is_subfolder(path):
                found += notebooks_in(path, depth - 1)
    return found


def _is_subfolder(path: Path) -> bool:
    is_plain = path.is_dir() and not path.is_symlink() and not path.name.startswith(".")
    return is_plain and not os.path.lexists(path / RECORD) and path.resolve() != COURSE


def copies_of(stem: str, notebooks: list[Path]) -> list[Path]:
    """A learner's notebook and the updates that were put beside it, with the last one saved at the end."""
    found = [path for path in notebooks if path.stem == stem or path.stem.startswith(f"{stem}-updated")]
    return sorted(found, key=lambda path: path.lstat().st_mtime_ns)
