"""Other ways to bracket the arithmetic: a pair added, dropped or moved, or a pair on each side."""

import re
from collections.abc import Iterator
from itertools import product

from logitcourse.study.repairs.code import Change, Code

MAX_OPERANDS = 12
BEFORE_OPERAND = re.compile(r"(?:^|[-+*/@(\[{,:=]|\breturn\b) *(?=[-\w.(\[])", re.MULTILINE)
# An operand ends where its own calls and selections end, or else before a method such as .sum().
AFTER_OPERAND = re.compile(r"(?<=[\w)\].'])(?![\w(\[.'])|(?=\.\w+\((?:\)|axis))")
BEYOND_ARITHMETIC = re.compile(r"[,:=<>;\n]|\b(?:for|if|in|else|return)\b")
OPENING = re.compile(r"[\w.]*\(|(?<=[\w)\]])\[(?=[a-z])")  # or that of an index, as in p[i] + 1


def rebracketed(code: Code) -> Iterator[Change]:
    text, bare = code.text, code.bare
    starts = [found.end() for found in BEFORE_OPERAND.finditer(bare)]
    groups = set(code.spans.values())  # Python works these out first as it is
    pairs = [(a, b) for a in starts for b in _ends(bare, a) if _is_arithmetic(bare[a:b])]
    pairs = [pair for pair in pairs if pair not in groups]
    yield from (Change(a, b, f"({text[a:b]})") for a, b in pairs)
    for (a, b), (c, d) in product(pairs, pairs):
        if 0 < c - b <= 3 and bare[b:c].strip() in ("/", "*"):  # a - b / c - d
            yield Change(a, d, f"({text[a:b]}){text[b:c]}({text[c:d]})")
    for opening in OPENING.finditer(bare):
        yield from _moved(code, opening, starts)


def _moved(code: Code, opening: re.Match[str], starts: list[int]) -> Iterator[Change]:
    """One of a pair stays where it is. A function's name goes with its opening bracket."""
    text, bare, (start, inside) = code.text, code.bare, opening.span()
    close = max(_ends(bare, inside), default=inside)
    if bare[close] not in ")]" or close == inside:
        return
    without = bare[:start] + " " * (inside - start) + bare[inside:close] + " " + bare[close + 1 :]
    for end in _ends(without, inside):
        if end < close and (opening[0] != "(" or _is_arithmetic(bare[inside:end])):
            yield Change(start, close + 1, text[start:end] + text[close] + text[end:close])
        elif end > close + 1:
            yield Change(start, end, text[start:close] + text[close + 1 : end] + text[close])
    if opening[0] == "(":
        yield Change(start, close + 1, text[inside:close])
    for other in starts if bare[close] == ")" else []:
        is_dropped = (other, close + 1) in code.spans.values() or not _is_arithmetic(without[other:close])
        is_idle = opening[0] == "(" and is_dropped
        if other not in range(start, inside + 1) and close in _ends(without, other) and not is_idle:
            first = min(start, other)
            moved = text[first:start] + text[inside : close + 1]
            at = 0 if other < start else other - inside
            yield Change(first, close + 1, moved[:at] + text[start:inside] + moved[at:])


def _ends(bare: str, start: int) -> list[int]:
    """Each place at which a piece of arithmetic that starts here could end."""
    depth, found = 0, list[int]()
    for at in range(start, len(bare)):
        depth += (bare[at] in "([{") - (bare[at] in ")]}")
        if depth < 0 or (depth == 0 and BEYOND_ARITHMETIC.match(bare, at)) or len(found) == MAX_OPERANDS:
            break
        if depth == 0 and AFTER_OPERAND.match(bare, at + 1):
            found.append(at + 1)
    return found


def _is_arithmetic(piece: str) -> bool:
    """Whether it has an operator outside its own brackets."""
    while piece != (outer := re.sub(r"[(\[{][^()\[\]{}]*[)\]}]", "", piece)):
        piece = outer
    return bool(re.search(r"[-+*/@]", piece))
