"""Split a cell into its statements, and find the names that each one reads and binds. Nothing is run."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from logitcourse.files.digests import digest

FILENAME = "submitted cell"
warnings.filterwarnings("ignore", module=FILENAME)  # remarks on a student's code are not for the instructor

MOST_BROKEN = 30  # after this many lines that are not Python, the rest of a cell stays in one piece
WRAPPER = re.compile(r"^%%(time|capture)\b.*|^%time +", re.MULTILINE)  # magics that just run their code
STARTS_A_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s)\]}#]")
ASSIGNMENT = re.compile(r"^(?:def +|(?=\w+ *=(?!=)))(\w+)", re.MULTILINE)
# Calls that change a value where it stands. numpy has functions that do not, under the first one's names.
IN_PLACE_METHOD = re.compile(r"append|extend|insert|remove|discard|clear|sort|reverse|update|fill|resize")
IN_PLACE_CALL = re.compile(r"pop|popitem|setdefault|setattr|next|shuffle|put|putmask|copyto|fill_diagonal")
# Calls whose result can hold the very data that they were given, and not a copy.
VIEW = re.compile(r"asarray|reshape|ravel|view|squeeze|transpose|to_numpy|get|values|items|zip|enumerate")

Names = frozenset[str]


@dataclass(frozen=True)
class Statement:
    """Whole lines of a cell, with the comments above them."""

    text: str
    key: str = ""  # the same for the same code, in any layout and under any version of Python
    sets: Names = frozenset()
    changes: Names = frozenset()  # the names whose values it changes in place, as `a[0] = 1` does
    reads: Names = frozenset()
    calls_for: Names = frozenset()  # the names that its functions will read when they are called
    shares: Names = frozenset()  # the names that may hold the same data after it, as after `a = b[0]`
    receivers: Names = frozenset()  # those whose methods are given something, as in `model.fit(x, y)`
    imports: tuple[tuple[str, str], ...] = ()  # each name, and what is imported under it
    alters: bool = False  # it changes some value in place, or sets a global
    alters_if_called: bool = False  # it defines a function that does
    is_python: bool = False
    is_function: bool = False
    is_stub: bool = False  # such as `name = ...` or `name = {"part": ...}`

    @property
    def binds(self) -> Names:
        return self.sets | self.changes

    @property
    def needs(self) -> Names:
        return self.reads | self.calls_for

    @property
    def assigns(self) -> Names:
        """The names given a value that owes nothing to their old one."""
        return frozenset() if self.is_stub else self.sets - self.reads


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
    return [describe(*nodes, text=text) for text, nodes in zip(pieces, groups.values() or [[]], strict=True)]


def _not_python(text: str) -> Statement:
    """An assignment with a slip in it is still an attempt to set its name."""
    return Statement(text, short_digest(text.split()), frozenset(ASSIGNMENT.findall(text)))


def describe(*nodes: ast.stmt, text: str = "") -> Statement:
    scope = _Scope(*nodes)
    is_stub = is_function = False
    imports = {}
    match nodes:
        case [ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Assign(_, ast.Lambda())]:
            is_function = True
        case [ast.Assign([ast.Name()], value)]:
            parts = value.values if isinstance(value, ast.Dict) else [value]
            is_stub = {getattr(part, "value", None) for part in parts} == {...}
        case [ast.Import(aliases)]:
            imports = {_name_of(each): each.name if each.asname else _name_of(each) for each in aliases}
        case [ast.ImportFrom(module, aliases)]:
            imports = {_name_of(each): f"{module}.{each.name}" for each in aliases}
    inside = [part for node in nodes for part in ast.walk(node)]
    changed = [what for part in inside if (what := _changed_by(part))]
    return Statement(
        text,
        key=short_digest(_outline(list(nodes))) if nodes else "",
        sets=frozenset(scope.bound),
        changes=frozenset(() if is_function else set(map(_variable_of, changed)) & scope.read),
        reads=frozenset(scope.read),
        calls_for=frozenset(scope.read_later),
        shares=frozenset(() if is_function else _shared_by(*nodes)),
        receivers=frozenset(_variable_of(c.func) for c in inside if isinstance(c, ast.Call) and c.args),
        imports=tuple(imports.items()),
        alters=bool(changed) and not is_function,
        alters_if_called=bool(changed) and is_function,
        is_python=bool(nodes),
        is_function=is_function,
        is_stub=is_stub,
    )


def short_digest(parts: object) -> str:
    return digest(parts)[:10]  # short, as every saved answer carries many


def _outline(node: object) -> object:
    """As `ast.dump`, but without docstrings, or the empty fields that each version of Python adds."""
    match node:
        case ast.Constant(value):
            return hex(value) if type(value) is int else ascii(value)  # a long number has no decimal text
        case ast.Expr(ast.Constant(str())):
            return None
        case ast.Call(ast.Attribute(attr="Draw" | "expect_answers") | ast.Name("Draw")):
            return "Draw"  # the edition and the id are compared by value, and the forms change no answer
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
            case ast.Name(name, ast.Del()):
                self._visit(ast.Name(name, ast.Load()), ast.Name(name, ast.Store()))
            case ast.Name(name):
                self.read |= {name} - self.bound
            case ast.alias():
                self.bound.add(_name_of(node))
            case ast.Assign(targets, value):
                self._visit(value, *targets)
            case ast.AugAssign(ast.Name(name) as target, _, value):
                self._visit(ast.Name(name, ast.Load()), value, target)
            case ast.For(target, over) | ast.comprehension(target, over):
                self._visit(over, target)
                self._visit(*(each for each in ast.iter_child_nodes(node) if each not in (target, over)))
            case ast.If(test, body, otherwise):
                self._visit(test)
                self._visit_either(body, otherwise)
            case ast.Try(body, handlers, otherwise, finish):
                self._visit_either([*body, *otherwise], handlers)
                self._visit(*finish)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                results = [each for each in ast.iter_child_nodes(node) if each not in node.generators]
                self.read |= _Scope(*node.generators, *results).read - self.bound
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
                inner = _Scope(*ast.iter_child_nodes(node))
                self.read_later |= inner.read | inner.read_later
                self.bound |= set() if isinstance(node, ast.Lambda) else {node.name}
            case _:
                self._visit(*ast.iter_child_nodes(node))

    def _visit_either(self, one: Sequence[ast.AST], other: Sequence[ast.AST]) -> None:
        """A name that only one branch sets may keep its old value, and so is read."""
        before = set(self.bound)
        self._visit(*one)
        by_one, self.bound = self.bound, before
        self._visit(*other)
        self.read |= by_one ^ self.bound
        self.bound |= by_one


def _name_of(imported: ast.alias) -> str:
    return imported.asname or imported.name.partition(".")[0]


def _changed_by(node: ast.AST) -> ast.AST | None:
    """What `a[0] = 1`, `a += 1`, `a.append(1)` or `a.dropna(inplace=True)` changes where it stands."""
    match node:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()) | ast.Global():
            return node
        case ast.AugAssign(target):
            return target
        case ast.Call(ast.Attribute(attr=name) | ast.Name(name) as called, arguments, keywords):
            is_method = isinstance(called, ast.Attribute) and _variable_of(called) not in ("np", "numpy")
            is_told_to = any(keyword.arg in ("inplace", "out") for keyword in keywords)
            if is_told_to or IN_PLACE_CALL.fullmatch(name) or (is_method and IN_PLACE_METHOD.fullmatch(name)):
                return called if is_method or not arguments else arguments[0]
    return None


def _shared_by(*nodes: ast.AST) -> Iterator[str]:
    """The names in this code, but for those that only go into a newly computed value."""
    for node in nodes:
        match node:
            case ast.Name(name):
                yield name
            case ast.Call(ast.Attribute(attr=name) | ast.Name(name)) if not VIEW.fullmatch(name):
                pass
            case (
                ast.BinOp() | ast.Compare() | ast.ListComp() | ast.AugAssign() | ast.Assign([ast.Subscript()])
            ):
                pass
            case ast.Subscript(slice=ast.Compare() | ast.BinOp() | ast.List()):  # pandas and numpy copy these
                pass
            case _:
                yield from _shared_by(*ast.iter_child_nodes(node))


def _variable_of(value: ast.AST) -> str:
    while isinstance(value, ast.Subscript | ast.Attribute):
        value = value.value
    return value.id if isinstance(value, ast.Name) else ""
