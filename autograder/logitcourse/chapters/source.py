"""A source, as a list of paragraphs and code cells. Each knows its line, so that an error can name it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

Role = Literal["prose", "options", "help", "code", "answer", "verify", "key"]

NAME = r"[a-z][a-z0-9]*(?:-[a-z0-9]+)*"
DETAILS = ("part", "question", "minutes", "homework")

# The marks for slides: a comment above a block, which may hold lines of its own, and words in a paragraph.
SLIDE = re.compile(r"(?<=\n\n)<!-- slide(?:: (?P<title>.+?))?(?: |\n(?P<own>(?:(?!.*<!--).*\n)*?))-->\n+")
PHRASE = re.compile(r"<mark>((?:(?!<mark>).)+?)</mark>")

_BAD_MARK = re.compile(r"<!--\s*slide|(?<!<)</?mark\b", re.IGNORECASE)  # <<mark>> is an assignment's blank
_FRONT_MATTER = re.compile(r"---\n(.*?\n)---\n", re.DOTALL)
_BLOCK = re.compile(r"^(`{3,})(?P<info>.*)\n(?P<code>(?s:.*?))\n?^\1 *$|^.*\S.*(?:\n(?!```).*\S.*)*", re.M)
_CELL = re.compile(r'python(?: question="(?P<variable>\w+)")?(?: tags=\[(?P<tags>[^\]]*)\])? *')
_OPENING = re.compile(
    rf"\*\*(?:Exercise @(?P<asked>{NAME})|Retired exercise @(?P<retired>{NAME})"
    rf"(?:, replaced by @(?P<successor>{NAME}))?)\.\*\*"
)


class SourceError(ValueError):
    """A mistake in a source, with its file and line."""

    def __init__(self, path: Path, line: int, mistake: str) -> None:
        super().__init__(f"{path}, line {line}: {mistake}")


@dataclass(frozen=True)
class Block:
    """A paragraph, or the code of a cell. `variable` holds the answer, in an exercise's answer cell."""

    line: int
    role: Role
    text: str
    variable: str = ""
    tags: tuple[str, ...] = ()


@dataclass
class Span:
    """The blocks of one exercise, from its question to its explanation, and the heading above them."""

    name: str
    heading: str
    is_retired: bool
    successor: str | None
    blocks: list[Block]

    def having(self, role: Role) -> list[Block]:
        return [block for block in self.blocks if block.role == role]


class Source:
    """One Markdown file. In 03-adjacent-categories.md, 3 is the `number` and the rest is the `name`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.number, self.name = number_and_name(path.stem)

    @cached_property
    def marked(self) -> str:
        # Spaces that an editor left after a rule or a mark, or on an empty line, mean nothing.
        return re.sub(r"(?m)(^|^---|-->)[ \t]+$", r"\1", self.path.read_text(encoding="utf-8-sig"))

    @cached_property
    def text(self) -> str:
        """Without the marks for slides. Every line keeps its number."""
        text = PHRASE.sub(r"\1", SLIDE.sub(lambda mark: "\n" * mark[0].count("\n"), self.marked))
        if bad := _BAD_MARK.search(text):
            advice = (
                "Write `<!-- slide: Title -->` or `<!-- slide -->` alone, after an empty line. "
                "Write `<mark>some words</mark>` on one line."
            )
            raise SourceError(self.path, text.count("\n", 0, bad.start()) + 1, advice)
        return text

    @property
    def unmarked(self) -> str:
        """As if the marks for slides had never been written."""
        return PHRASE.sub(r"\1", SLIDE.sub("", self.marked))

    @cached_property
    def details(self) -> dict[str, str]:
        """The lines of the form `part: Regression` that stand at the top, between two rules."""
        front, details = _FRONT_MATTER.match(self.text), {}
        for line, text in enumerate(front[1].splitlines() if front else [], start=2):
            detail, _, value = text.partition(": ")
            if detail not in DETAILS or (detail == "minutes" and not value.strip().isdecimal()):
                raise SourceError(self.path, line, f"Write `NAME: value`, for one of {', '.join(DETAILS)}.")
            details[detail] = value.strip()
        return details

    @cached_property
    def title(self) -> str:
        """Such as "3. Adjacent categories"."""
        if not self.blocks or not self.blocks[0].text.startswith("# "):
            line = self.blocks[0].line if self.blocks else 1
            raise SourceError(self.path, line, "Begin with a title, such as `# Odds and logits`.")
        words = self.blocks[0].text.partition("\n")[0].removeprefix("# ")
        return f"{self.number}. {words}" if self.number else words

    @cached_property
    def blocks(self) -> list[Block]:
        return list(self._read_blocks())

    @cached_property
    def spans(self) -> list[Span]:
        spans: list[Span] = []
        heading, is_open = "", False
        for block in self.blocks:
            prose = block.text if block.role == "prose" else ""
            if re.match(r"#+ |\*\*(Retired e|E)xercise\b", prose):
                if is_open:
                    break
                if prose.startswith("#"):
                    heading = prose.partition("\n")[0].lstrip("# ")
                elif found := _OPENING.match(prose):
                    name = found["asked"] or found["retired"]
                    spans.append(Span(name, heading, not found["asked"], found["successor"], []))
                    is_open = True
                else:
                    advice = "Begin with `**Exercise @its-name.**`, in small letters, digits and hyphens."
                    raise SourceError(self.path, block.line, advice)
            if is_open:
                spans[-1].blocks.append(block)
                is_open = not (block.role == "help" and "**Explanation.**" in block.text)
            elif block.role in ("options", "help", "answer"):
                advice = "This belongs between an exercise's `**Exercise @its-name.**` and its explanation."
                raise SourceError(self.path, block.line, advice)
        if is_open:
            advice = "End this exercise with its hints, and then `> **Explanation.** …`."
            raise SourceError(self.path, spans[-1].blocks[0].line, advice)
        return spans

    @cached_property
    def numbers(self) -> dict[str, str]:
        """The number of each exercise that the chapter asks, such as "3.2", by its name."""
        asked = [span.name for span in self.spans if not span.is_retired]
        return {name: f"{self.number}.{k}".lstrip(".") for k, name in enumerate(asked, start=1)}

    @cached_property
    def answering(self) -> dict[Block, str]:
        """The name of the exercise that each answer cell belongs to."""
        return {cell: span.name for span in self.spans for cell in span.having("answer")}

    @cached_property
    def shown(self) -> list[Block]:
        """The blocks of the notebook with its solutions: no key, no hint and no retired exercise."""
        retired = {block for span in self.spans if span.is_retired for block in span.blocks}
        return [block for block in self.blocks if block.role not in ("key", "help") and block not in retired]

    def _read_blocks(self) -> Iterator[Block]:
        front = _FRONT_MATTER.match(self.text)
        line, counted = 1, 0
        for found in _BLOCK.finditer(self.text, front.end() if front else 0):
            line, counted = line + self.text.count("\n", counted, found.start()), found.start()
            if found[0].startswith("```") and (found["info"] is None or f"\n{found[1]}" in found["code"]):
                raise SourceError(self.path, line, "This cell has no closing line of backticks.")
            if (found["info"] or "").startswith("python"):
                yield self._cell(line, found["info"], found["code"])
            elif re.match(r"- \[[ xX]\] ", found[0]):
                yield Block(line, "options", found[0])
            else:
                is_help = found[0].startswith(("> **Hint", "> **Explanation"))
                yield Block(line, "help" if is_help else "prose", found[0])

    def _cell(self, line: int, info: str, code: str) -> Block:
        if not (marks := _CELL.fullmatch(info)):
            raise SourceError(self.path, line, 'After `python` may come `question="name"` or `tags=["key"]`.')
        tags = tuple(re.findall(r"[\w-]+", marks["tags"] or ""))
        if marks["variable"]:
            return Block(line + 1, "answer", code, marks["variable"], tags)
        if "### BEGIN SOLUTION" in code:
            raise SourceError(self.path, line, 'Name the answer\'s variable: ```python question="name".')
        role: Role = "key" if "key" in tags else "verify" if "verify" in tags else "code"
        return Block(line + 1, role, code, tags=tags)


def number_and_name(stem: str) -> tuple[str, str]:
    """The two parts of a notebook's file name. A page that is no chapter has no number.

    Examples
    --------
    >>> number_and_name("03-adjacent-categories"), number_and_name("capstone")
    (('3', 'adjacent-categories'), ('', 'capstone'))
    """
    found = re.fullmatch(r"0*(\d+[a-z]?)-(.+)", stem)
    return (found[1], found[2]) if found else ("", stem)
