"""Split a cell into its statements, and find the names that each one reads and binds. Nothing is run."""

import ast
import contextlib
import re
import textwrap
import warnings
from dataclasses import dataclass, replace
from functools import lru_cache

from logitcourse.digests import digest

FILENAME = "submitted cell"
warnings.filterwarnings("ignore", module=FILENAME)  # remarks on a student's code are not for the instructor

MOST_BROKEN = 30  # after this many lines that are not Python, the rest of a cell stays in one piece
WRAPPER = re.compile(r"\A\s*%%(time|capture)\b.*|^%time +", re.MULTILINE)  # magics that just run their code
STARTS_A_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s)\]}#]")
ASSIGNMENT = re.compile(r"^(?:def )?(\w+) *(?:=(?!=)|\(.*:$)", re.MULTILINE)
IN_PLACE = {"append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "update", "fill"}


Names = frozenset[str]


@dataclass(frozen=True)
class Statement:
    """Whole lines of a cell, with the comments above them."""

    text: str
    key: str = ""  # the same for the same code, in any layout and under any version of Python
    binds: Names = frozenset()  # the names that it sets, or whose values it changes
    reads: Names = frozenset()
    calls_for: Names = frozenset()  # the names that its functions will read when they are called
    is_python: bool = False
    is_import: bool = False
    is_unfinished: bool = False
    is_stub: bool = False  # such as `name = ...` or `name = {"part": ...}`

    @property
    def assigns(self) -> Names:
        """The names given a value that owes nothing to their old one."""
        return frozenset() if self.is_stub else self.binds - self.reads

    @property
    def changes(self) -> Names:
        """The names whose new value is made from their old one."""
        return self.binds & self.reads

    def unfinished(self) -> "Statement":
        """This statement when an error cuts it off, which leaves its names' old values in place."""
        return replace(self, is_unfinished=True, reads=self.reads | self.binds)


@lru_cache(maxsize=256)  # a class's notebooks have most of their cells in common
def split(source: str) -> tuple[Statement, ...]:
    """The statements, in order. A magic or a syntax error is a statement too, and spoils no other."""
    source = WRAPPER.sub("", textwrap.dedent(source))
    if source.lstrip().startswith("%%"):
        return (_not_python(source),)
    lines, statements = source.split("\n"), []
    for _ in range(MOST_BROKEN):
        starts = [number for number, line in enumerate(lines) if number and STARTS_A_STATEMENT.match(line)]
        found, end = _leading_python(lines, starts)
        if not end:
            end = min(starts, default=len(lines))
            found = [_not_python("\n".join(lines[:end]))]
        statements += found
        if not (lines := lines[end:]):
            return tuple(statements)
    return (*statements, _not_python("\n".join(lines)))


def _leading_python(lines: list[str], starts: list[int]) -> tuple[list[Statement], int]:
    """The statements before the first error, and the number of lines they take."""
    end = len(lines)
    for _ in range(MOST_BROKEN):
        try:
            return _statements(lines[:end]), end
        except SyntaxError as error:
            before = min(end, error.lineno or end)
        except (ValueError, RecursionError, MemoryError):  # nested too deeply
            before = end // 2 + 1
        if not (end := max((start for start in starts if start < before), default=0)):
            break
    return [], 0


def _statements(lines: list[str]) -> list[Statement]:
    groups: dict[int, list[ast.stmt]] = {}  # by last line, since `a = 1; b = 2` shares one
    end = 0
    for node in ast.parse("\n".join(lines), FILENAME).body:
        group = groups.pop(end) if node.lineno == end else []
        end = node.end_lineno or node.lineno
        groups[end] = [*group, node]
    ends = [*list(groups)[:-1], len(lines)]
    pieces = ["\n".join(lines[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
    return [_describe(text, nodes) for text, nodes in zip(pieces, groups.values() or [[]], strict=True)]


def _not_python(text: str) -> Statement:
    """An assignment with a slip in it is still an attempt to set its name."""
    return Statement(text, _digest(text.split()), frozenset(ASSIGNMENT.findall(text)))


def _describe(text: str, nodes: list[ast.stmt]) -> Statement:
    scope = _Scope(*nodes)
    is_stub = False
    match nodes:
        case [ast.Assign([ast.Name()], value)]:
            parts = value.values if isinstance(value, ast.Dict) else [value]
            is_stub = {getattr(part, "value", None) for part in parts} == {...}
    return Statement(
        text,
        key=_digest(_outline(nodes)) if nodes else "",
        binds=frozenset(scope.bound | scope.changed),
        reads=frozenset(scope.read),
        calls_for=frozenset(scope.read_later),
        is_python=bool(nodes),
        is_import=len(nodes) == 1 and isinstance(nodes[0], ast.Import | ast.ImportFrom),
        is_stub=is_stub,
    )


def _digest(parts: object) -> str:
    return digest(parts)[:10]  # short, as every saved answer carries many


def _outline(node: object) -> object:
    """As `ast.dump`, but without docstrings, or the empty fields that each version of Python adds."""
    match node:
        case ast.Constant(value):
            return hex(value) if type(value) is int else ascii(value)  # a long number has no decimal text
        case ast.Expr(ast.Constant(str())):
            return None
        case ast.AST():
            fields = {name: _outline(value) for name, value in ast.iter_fields(node)}
            return [type(node).__name__, {name: value for name, value in fields.items() if value}]
        case list():
            return [outline for each in node if (outline := _outline(each))]
    return node


class _Scope(ast.NodeVisitor):
    """The names of some code, met in the order in which Python would meet them."""

    def __init__(self, *nodes: ast.AST) -> None:
        self.bound: set[str] = set()
        self.changed: set[str] = set()
        self.read: set[str] = set()  # before they are bound
        self.read_later: set[str] = set()
        self._visit(*nodes)

    def _visit(self, *nodes: ast.AST) -> None:
        for node in nodes:
            self.visit(node)

    def visit(self, node: ast.AST) -> None:
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                self.bound.add(name)
            case ast.Name(name):
                self.read |= {name} - self.bound
            case ast.alias(name, nickname):
                self.bound.add(nickname or name.partition(".")[0])
            case ast.Assign(targets, value):
                self._visit(value, *targets)
            case ast.AugAssign(ast.Name(name) as target, _, value):
                self._visit(ast.Name(name, ast.Load()), value, target)
            case ast.For(target, over) | ast.comprehension(target, over):
                self._visit(over, target)
                self._visit(*(each for each in ast.iter_child_nodes(node) if each not in (target, over)))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                results = [each for each in ast.iter_child_nodes(node) if each not in node.generators]
                self.read |= _Scope(*node.generators, *results).read - self.bound
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
                inner = _Scope(*ast.iter_child_nodes(node))
                self.read_later |= inner.read | inner.read_later
                self.bound |= set() if isinstance(node, ast.Lambda) else {node.name}
            case _:
                self._visit(*ast.iter_child_nodes(node))
                self.changed |= _changed_by(node)


def _changed_by(node: ast.AST) -> set[str]:
    """The variable that `a[0] = 1`, `a.append(1)` or `a.dropna(inplace=True)` changes where it stands."""
    match node:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            pass
        case ast.Expr(ast.Call(ast.Attribute(attr=method) as called, keywords=keywords)):
            if method not in IN_PLACE and all(keyword.arg != "inplace" for keyword in keywords):
                return set()
            node = called
        case _:
            return set()
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def literal(text: str) -> object:
    """The value of `text` if it is a Python literal, or else None."""
    with contextlib.suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(ast.parse(text.strip(), FILENAME, "eval"))
    return None
