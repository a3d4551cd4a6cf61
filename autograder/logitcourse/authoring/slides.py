"""`logitcourse slides`: from the marks in a chapter's source to its slides, in pandoc's Markdown."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import pandas as pd

from logitcourse.authoring.powerpoint import is_edited, powerpoint, reference_deck
from logitcourse.chapters.catalogue import chapters, worded
from logitcourse.chapters.exercise import read_choice
from logitcourse.chapters.keys import located
from logitcourse.chapters.source import PHRASE, SLIDE, Block, Source, SourceError
from logitcourse.checking.choice import Wrong
from logitcourse.files.writing import write
from logitcourse.notebooks.running import new_variables, quietly_in, run_cell

_FIGURE_OR_TABLE = ("![", "|")


@dataclass
class Slide:
    """A title, and the paragraphs of the slide and of its speaker's notes."""

    line: int
    title: str
    items: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def write_decks(names: Sequence[str], folder: Path, say: Callable[[str], None]) -> None:
    """A deck for each chapter named or, with no names, for all."""
    sources, reference = [_chapter(name) for name in names] or chapters().values(), reference_deck()
    plt.switch_backend("agg")  # no windows
    for source in sources:
        path = folder / f"{source.path.stem}.pptx"
        if not SLIDE.search(source.marked):
            say(f"{source.path} has no marks for slides. The README.md beside it says how to add them.")
        elif is_edited(path):
            say(f"Kept {path}, which was edited. For a new deck, rename that file or give another --folder.")
        else:
            with TemporaryDirectory() as scratch, quietly_in(Path(scratch)):
                deck = powerpoint(_markdown(source), reference)
            write(path, deck)
            say(f"Wrote {path}")


def _chapter(name: str) -> Source:
    wanted = Path(name).stem.lower() if name.endswith((".md", ".ipynb", ".pptx")) else name.lower()
    for source in chapters().values():
        if wanted in (source.number, source.number.zfill(2), source.name, source.path.stem):
            return source
    known = "".join(f"\n{source.number:>4} {source.name}" for source in chapters().values())
    raise ValueError(f"There is no chapter {name!r}. Give one of these numbers or names:{known}")


def _markdown(source: Source) -> str:
    parts = [f"% {source.title}\n% {source.details.get('question', '')}"]
    for slide in _slides(source):
        # Pandoc would start another slide for whatever came after a figure or a table.
        items = sorted(slide.items, key=lambda item: item.startswith(_FIGURE_OR_TABLE))
        if not items or any(item.startswith(_FIGURE_OR_TABLE) for item in items[:-1]):
            raise SourceError(
                source.path, slide.line, "A slide needs content, with at most one figure or table."
            )
        parts += [f"## {slide.title}", *map(_in_lines, items), "::: notes", *slide.notes, ":::"]
    return "\n\n".join(parts)


def _in_lines(item: str) -> str:
    """Formulas that stand side by side in the chapter get a line each, and no punctuation."""
    return re.sub(r"[.,]\$\$", "$$", item.replace(r" \qquad ", "$$\n\n$$")) if item.startswith("$$") else item


def _slides(source: Source) -> list[Slide]:
    slides, lines = [Slide(1, "")], source.marked.split("\n")  # the first is for what precedes every mark
    blocks = list(_blocks(source))
    outputs = _outputs(source, [block for block, chosen in blocks if chosen and block.role == "code"])
    for block, chosen in blocks:
        if "title" in block.tags:
            slides.append(Slide(block.line, worded(source, block)))
            continue
        slide = slides[-1]
        phrases = PHRASE.findall("\n".join(lines[block.line - 1 : block.line + block.text.count("\n")]))
        if (chosen or phrases) and not slide.title:
            raise SourceError(source.path, block.line, "Start a slide above this: `<!-- slide: Title -->`.")
        if phrases:
            slide.items += [_point(worded(source, replace(block, text=phrase))) for phrase in phrases]
        elif chosen and block.role == "options":
            slides.append(_vote(source, block, slide))
        elif chosen and block.role == "code":
            slide.items += outputs[block]
        elif chosen and re.match(r"\$\$|\||- |1\. ", block.text):
            slide.items.append(worded(source, block))
        elif chosen and (slide.items or slide.notes or block.role != "prose"):  # a title may precede any text
            advice = "A slide shows a formula, table, list or output. Of a paragraph, <mark> some words."
            raise SourceError(source.path, block.line, advice)
        if block.role == "prose" and block in source.shown and not re.match(r"[#<]|.*<!--", block.text):
            slide.notes.append(worded(source, block))
    return slides[1:]


def _blocks(source: Source) -> Iterator[tuple[Block, bool]]:
    """The source's blocks and the marks' own, in order, each with whether a mark puts it on a slide."""
    own, below = [], set()
    for mark in SLIDE.finditer(source.marked):
        line = source.marked.count("\n", 0, mark.start()) + 1
        own += [Block(line, "prose", mark["title"], tags=("title",))] if mark["title"] else []
        for found in re.finditer(r".+(?:\n.+)*", mark["own"] or ""):
            start = line + 1 + found.string.count("\n", 0, found.start())
            own.append(Block(start, "options" if found[0].startswith("- [") else "prose", found[0]))
        if not mark[0].endswith("\n\n"):
            below.add(line + mark[0].count("\n"))
        elif not mark["title"] and not mark["own"]:
            raise SourceError(source.path, line, "Put this mark directly above what the slide should show.")
    for block in sorted([*own, *source.blocks], key=lambda block: block.line):
        first = block.line - (block.role in ("code", "answer", "verify", "key"))  # a cell's line of backticks
        yield block, block in own or first in below


def _point(phrase: str) -> str:
    """Marked words as a sentence of their own."""
    sentence = re.sub(r"^\**[a-z]", lambda start: start[0].upper(), phrase)
    return (
        phrase
        if phrase.startswith("$$")
        else f"- {sentence}" + "." * (phrase.rstrip('*"')[-1:] not in ".?:,")
    )


def _vote(source: Source, options: Block, question: Slide) -> Slide:
    """Put the options on the question's slide, and give the slide of the answer."""
    answer, lettered = (
        Slide(options.line, f"Answer: {question.title}"),
        read_choice(source, options, "", worded).lettered,
    )
    question.title = f"Vote: {question.title}"
    question.items = [re.sub(r"(?m)^- ", "\n", item) for item in question.items]
    question.items.append("\n".join(f"{letter}) {option.text}" for letter, option in lettered.items()))
    for letter, option in lettered.items():
        if isinstance(option, Wrong):
            answer.notes.append(f"Why not ({letter})? {option.why}")
        else:
            answer.items.append(f"**{letter}) {option.text}**")
    return answer


def _outputs(source: Source, wanted: list[Block]) -> dict[Block, list[str]]:
    """Run the chapter up to the last cell wanted. Each shows its figures, or else its table or printing."""
    outputs: dict[Block, list[str]] = {}
    variables, last = new_variables(), wanted[-1].line if wanted else 0
    for cell in (block for block in source.shown if block.role in ("code", "answer") and block.line <= last):
        with located(source, cell.line), redirect_stdout(io.StringIO()) as printed:
            value = run_cell(cell.text, variables, str(source.path), cell.line)
        if cell in wanted:
            outputs[cell] = [_figure(cell, number) for number in plt.get_fignums()]
            if not outputs[cell] and isinstance(value, pd.Series | pd.DataFrame):
                outputs[cell] = [_table(pd.DataFrame(value).rename(columns={0: ""}))]
            elif not outputs[cell]:
                text = f"{printed.getvalue()}{'' if value is None else value}".replace(
                    " ", "\N{NO-BREAK SPACE}"
                )
                outputs[cell] = [f"`{line}`" for line in text.splitlines() if line]
        plt.close("all")
    return outputs


def _figure(cell: Block, number: int) -> str:
    figure, file = plt.figure(number), f"figure-{cell.line}-{number}.png"
    figure.savefig(file, dpi=200)
    alt = getattr(figure, "alt", "").replace('"', "'")
    return f'![]({file} "{alt}")'


def _table(frame: pd.DataFrame) -> str:
    frame = frame.round(4).reset_index(drop=isinstance(frame.index, pd.RangeIndex), allow_duplicates=True)
    names = [" ".join(name) if isinstance(name, tuple) else str(name) for name in frame.columns]
    rules = ["--:" if pd.api.types.is_numeric_dtype(kind) else ":--" for kind in frame.dtypes]
    columns = [
        column.to_frame().to_string(index=False, header=False).split("\n") for _, column in frame.items()
    ]
    rows = [["" if name.strip() == "index" else name for name in names], rules, *zip(*columns, strict=True)]
    return "\n".join(f"|{'|'.join(row)}|" for row in rows)
