"""Evaluating the learner's statements again, on the side. Nothing is passed to `eval`."""

import ast
import builtins
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import MethodType
from typing import Any

from logitcourse.study.repairs import purity
from logitcourse.study.repairs.code import BETWEEN_STEPS
from logitcourse.study.repairs.purity import Refused, vetted

Scope = dict[str, Any]

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: operator.pow, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
    ast.MatMult: operator.matmul, ast.BitXor: operator.xor, ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_, ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert,
    ast.Not: operator.not_, ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt,
    ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip

# What each piece of work counts for: about the microseconds that it takes on an ordinary machine.
NODE, CHARACTER, OPERATION, TABLE_OPERATION, MODEL_OPERATION = 3, 2, 15, 80, 1_500
VALUES_AT_A_STROKE = 10


class Exhausted(BaseException):
    """The allowance of work is spent. Not an Exception, so that nothing takes it for a repair that failed."""


class Replay:
    """Every operation is pure, so its result is kept, and a repair costs only what it changes.

    Work is counted, and not timed, so that what is found is the same on any machine.
    """

    def __init__(self, namespace: Mapping[str, Any], allowance: float) -> None:
        self.namespace, self.allowance = namespace, allowance
        self.scope: Scope = {}  # the variables that the last run made
        self.steps_done = 0
        self._parsed: dict[str, list[ast.stmt]] = {}
        self._results: dict[object, tuple[Any, tuple[Any, ...]]] = {}

    def run(self, code: str) -> Any:
        """The value of the last step."""
        self.scope, self.steps_done = {}, 0
        *working, answer = code.split(BETWEEN_STEPS)
        for step in [*working, f"return {answer}"]:
            if step not in self._parsed:
                self.spend(CHARACTER * len(step))
                self._parsed[step] = ast.parse(step).body
            returned = self._execute(self._parsed[step], self.scope)
            self.steps_done += 1
        return returned[0]

    def spend(self, work: float) -> None:
        self.allowance -= work
        if self.allowance < 0:
            raise Exhausted

    def values_met(self) -> list[Any]:
        """Whatever an operation has been done on."""
        return list({id(each): each for _, operands in self._results.values() for each in operands}.values())

    def _execute(self, block: list[ast.stmt], scope: Scope) -> list[Any]:
        """Run a block. The list holds the value of its `return`, if it met one."""
        self.spend(NODE)
        for statement in block:
            match statement:
                case ast.Assign(targets=targets, value=value):
                    result = self._evaluate(value, scope)
                    for target in targets:
                        self._assign(target, result, scope)
                case ast.AugAssign(target=target, op=op, value=value):
                    self._assign(target, self._evaluate(ast.BinOp(target, op, value), scope), scope)
                case ast.Expr(ast.Call(ast.Attribute(ast.Name() as target, "append"), [item])):
                    longer = ast.List([ast.Starred(target), item])
                    self._assign(target, self._evaluate(longer, scope), scope)
                case ast.For(target=target, iter=items, body=body, orelse=[]):
                    for item in self._items(items, scope):
                        self._assign(target, item, scope)
                        if returned := self._execute(body, scope):
                            return returned
                case ast.If(test=test, body=body, orelse=orelse):
                    if returned := self._execute(body if self._evaluate(test, scope) else orelse, scope):
                        return returned
                case ast.FunctionDef(name=name, args=parameters, body=body, decorator_list=[]):
                    scope[name] = self._function(parameters, body, scope)
                case ast.Return(value=ast.expr() as value):
                    return [self._evaluate(value, scope)]
                case ast.Pass() | ast.Expr():  # if it did change anything, the replay gives another answer
                    pass
                case _:
                    raise Refused
        return []

    def _assign(self, target: ast.AST, value: Any, scope: Scope) -> None:
        match target:
            case ast.Name(id=name):
                scope[name] = value
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                for each, item in zip(targets, value, strict=True):
                    self._assign(each, item, scope)
            case ast.Subscript(value=ast.Name(id=name) as owner, slice=key):
                self.spend(_cost([original := self._evaluate(owner, scope)]))
                scope[name] = original.copy()  # the learner's own is left as it is
                scope[name][self._evaluate(key, scope)] = value
            case _:
                raise Refused

    def _function(self, parameters: ast.arguments, body: list[ast.stmt], scope: Scope) -> Callable[..., Any]:
        names = [each.arg for each in parameters.args]
        defaults = [self._evaluate(each, scope) for each in parameters.defaults]

        def function(*arguments: Any, **keywords: Any) -> Any:
            local = dict(zip(names[::-1], defaults[::-1], strict=False))
            local |= dict(zip(names[: len(arguments)], arguments, strict=True)) | keywords
            return next(iter(self._execute(body, scope | local)), None)

        return function

    def _evaluate(self, node: ast.AST, scope: Scope) -> Any:
        def of(child: ast.AST | None) -> Any:
            return None if child is None else self._evaluate(child, scope)

        self.spend(NODE)
        match node:
            case ast.Constant(value=value):
                return value
            case ast.Name(id=name):
                if name in scope:
                    return scope[name]
                return self._once(vetted, self.namespace.get(name, getattr(builtins, name, Refused)))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                function, a, b = OPERATORS[type(op)], of(left), of(right)
                is_light = isinstance(a, float) and isinstance(b, float)  # it cannot be large or slow
                return function(a, b) if is_light else self._apply(function, a, b)
            case ast.UnaryOp(op, operand):
                return self._apply(OPERATORS[type(op)], of(operand))
            case ast.Attribute(owner, name):
                return self._once(purity.attribute, of(owner), name)
            case ast.Subscript(owner, key):
                return self._apply(operator.getitem, of(owner), of(key))
            case ast.Slice(lower, upper, step):
                return slice(of(lower), of(upper), of(step))
            case ast.Call(function, arguments, keywords):
                named = {str(each.arg): of(each.value) for each in keywords}
                return self._apply(of(function), *self._unpacked(arguments, scope), **named)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return (list if isinstance(node, ast.List) else tuple)(self._unpacked(items, scope))
            case ast.Dict(keys, values):
                return {of(key): of(value) for key, value in zip(keys, values, strict=True)}
            case ast.IfExp(test, body, orelse):
                return of(body if of(test) else orelse)
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                return [self._evaluate(item, inner) for inner in self._passes(loops, scope)]
            case ast.DictComp(key, item, loops):
                return dict(self._evaluate(ast.ListComp(ast.Tuple([key, item]), loops), scope))
            case ast.Lambda(parameters, body):
                return self._function(parameters, [ast.Return(body)], scope)
        raise Refused

    def _unpacked(self, nodes: list[ast.expr], scope: Scope) -> Iterator[Any]:
        for node in nodes:
            if isinstance(node, ast.Starred):
                yield from self._items(node.value, scope)
            else:
                yield self._evaluate(node, scope)

    def _items(self, node: ast.expr, scope: Scope) -> Any:
        if len(items := self._evaluate(node, scope)) > purity.MAX_COUNT:
            raise Refused
        return items

    def _passes(self, loops: list[ast.comprehension], scope: Scope) -> Iterator[Scope]:
        self.spend(NODE)
        if not loops:
            yield scope
            return
        for item in self._items(loops[0].iter, scope):
            inner = dict(scope)
            self._assign(loops[0].target, item, inner)
            if all(self._evaluate(test, inner) for test in loops[0].ifs):
                yield from self._passes(loops[1:], inner)

    def _apply(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if getattr(function, "__module__", None) == __name__:  # a learner's function, replayed
            return function(*arguments, **keywords)
        return self._once(purity.call, function, *arguments, **keywords)

    def _once(self, operation: Callable[..., Any], /, *operands: Any, **keywords: Any) -> Any:
        key = operation, self._identity(operands), self._identity(keywords)
        if key not in self._results:
            operands_and_options = (*operands, *keywords.values())  # kept, or their ids could be used again
            self.spend(_cost(operands_and_options))
            self._results[key] = operation(*operands, **keywords), operands_and_options
        return self._results[key][0]

    def _identity(self, value: Any) -> object:
        """What a value shares with another that would give the same results."""
        kind = type(value)
        if kind in (list, tuple, dict):
            self.spend(2 * len(value))
            return kind, *map(self._identity, value.items() if kind is dict else value)
        if kind is slice:
            return kind, self._identity((value.start, value.stop, value.step))
        return (kind, value) if kind in purity.SCALARS else id(value)


def _cost(operands: Iterable[Any]) -> float:
    work = 0.0
    for each in operands:
        is_method = type(each) is MethodType
        owner = each.__self__ if is_method else each
        work += purity.size(owner) / VALUES_AT_A_STROKE
        if is_method and purity.is_ours(owner):
            work += MODEL_OPERATION
        elif type(owner).__module__.startswith("pandas"):
            work += TABLE_OPERATION
    return OPERATION + work
