"""From a chapter's source to its notebook, with the solutions in it and every number worked out."""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from logitcourse.chapters.catalogue import chapters, worded
from logitcourse.chapters.exercise import read_choice
from logitcourse.chapters.source import Block, Source, SourceError
from logitcourse.files.digests import digest
from logitcourse.files.paths import SOLUTIONS

MAP, MINUTES = "<!-- map -->", "<!-- minutes -->"
CLOSING_ANALYSES = ("On your own", "Your own analysis")
WORDS_A_MINUTE = 130


def route() -> list[Source]:
    """The chapters in reading order. A page that names a part, as the capstone does, ends that part."""
    found = list(chapters().values())
    for page in map(Source, sorted(SOLUTIONS.glob("[a-z]*.md"))):
        if part := page.details.get("part"):
            places = [k for k, source in enumerate(found, start=1) if source.details.get("part") == part]
            found.insert(max(places, default=len(found)), page)
    return found


def cells_of(source: Source) -> list[NotebookNode]:
    """A cell's id comes from its exercise's name or its first paragraph, so it outlasts other changes."""
    cells, names, seen = [], source.answering, Counter[str]()
    for is_text, run in groupby(_framed(source), lambda block: block.role in ("prose", "options")):
        for blocks in [list(run)] if is_text else [[block] for block in run]:
            first, label = blocks[0], f"cell-{digest(blocks[0].text)[:8]}"
            seen[label] += 1
            label += f"-{seen[label]}" if seen[label] > 1 else ""
            if is_text:
                cells.append(new_markdown_cell("\n\n".join(_text(source, each) for each in blocks), id=label))
            else:
                metadata = {"tags": list(first.tags)} if first.tags else {}
                code = _checked(first, names[first]) if first in names else first.text
                cells.append(new_code_cell(code, id=names.get(first, label), metadata=metadata))
    return cells


def minutes(source: Source) -> int:
    """An estimate of the working time, to the nearest five minutes.

    It allows for the words, and a minute for each given cell. An exercise takes 2 minutes if it has options,
    3 if it is a calculation, 5 if it fits a model, and 20 if it is the closing analysis.
    """
    if "minutes" in source.details:
        return int(source.details["minutes"])
    blocks = source.shown
    text = " ".join(_text(source, block) for block in blocks if _is_read(block))
    tasks = [
        5 if ".fit(" in block.text else 2 if re.search(r'= "[a-z]+"\s*### END', block.text) else 3
        for block in blocks
        if block.role == "answer"
    ]
    if tasks and source.spans[-1].heading in CLOSING_ANALYSES:
        tasks[-1] = 20
    reading = len(text.partition("## Further reading")[0].split()) / WORDS_A_MINUTE
    return 5 * max(1, round((reading + sum(block.role == "code" for block in blocks) + sum(tasks)) / 5))


def _is_read(block: Block) -> bool:
    return block.role in ("prose", "options") and MAP not in block.text and MINUTES not in block.text


def _framed(source: Source) -> list[Block]:
    """Its blocks, with its number in the title and a last line that says what comes next."""
    heading = f"# {source.title}"
    title, *rest = source.shown
    title = replace(title, text="\n".join([heading, *title.text.splitlines()[1:]]))
    return [title, *rest, *(Block(0, "prose", text) for text in _what_comes_next(source))]


def _text(source: Source, block: Block) -> str:
    if block.role == "options":
        return read_choice(source, block, "", worded).options().strip()
    text = worded(source, block)
    if MAP in text:
        text = text.replace(MAP, _map())
    return text.replace(MINUTES, str(minutes(source))) if MINUTES in text else text


def _checked(answer: Block, exercise: str) -> str:
    gap = "\n" if answer.text.splitlines()[-1][:1].strip() else "\n\n\n"  # two blank lines after a function
    return f'{answer.text}{gap}check("{exercise}", {answer.variable})'


def _link(source: Source) -> str:
    return f"[{source.title}]({source.path.stem}.ipynb)"


def _what_comes_next(source: Source) -> list[str]:
    pages = route()
    following = [_link(page) for before, page in pairwise(pages) if before.path == source.path]
    if homework := source.details.get("homework"):
        return [f"Next: {', then '.join([homework, *following])}."]
    return [f"Next: {link}" for link in following]


def _map() -> str:
    rows = ["| Part | Chapter | Its question | Minutes |", "|:--|:--|:--|--:|"]
    for before, page in pairwise(route()):
        if not {"part", "question"} <= page.details.keys():
            advice = "The map needs `part: …` and `question: …` here, between two lines of three hyphens."
            raise SourceError(page.path, 1, advice)
        part = "" if page.details["part"] == before.details.get("part") else f"{page.details['part']} "
        rows.append(f"| {part}| {_link(page)} | {page.details['question']} | {minutes(page)} |")
    return "\n".join(rows)
