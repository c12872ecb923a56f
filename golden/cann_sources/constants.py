"""
Follow the little C++ that builds a definition: named lists, loops over them, and helper functions.

Nothing is compiled or called. The only values are literals, lists, and the `Recorder`s that note calls of methods.
"""

import operator
import re
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from opgold.golden.cann_sources.tokens import OF_GE, Group, Node, UnreadableError, inside, is_group, split, written

MOST_ITEMS = 100_000
_MOST_STEPS = 500_000
_BINARY: tuple[dict[str, Callable[[Any, Any], Any]], ...] = (  # from the loosest
    {"||": lambda a, b: a or b},
    {"&&": lambda a, b: a and b},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {"+": operator.add, "-": operator.sub},
    {"*": lambda a, b: (a + 0) * (b + 0), "/": lambda a, b: a // b if type(a) is type(b) is int else a / b},
)
_SIGNS = {sign for level in _BINARY for sign in level}
_CASTS = ("static_cast", "move", "string", "AscendString", "float", "double", "int", "int64_t", "int32_t", "size_t")
_LISTS = ("vector", "array", "initializer_list")

Scope = ChainMap[str, Any]


class Symbol(str):
    """A name that the source does not define, such as DT_FLOAT or REQUIRED."""


class Recorder(ABC):
    @abstractmethod
    def call(self, method: str, arguments: Callable[[], list[Any]]) -> Any:
        """The arguments are read only if they are asked for, so those of a method without interest may be anything."""


@dataclass(frozen=True)
class Function:
    parameters: list[Node]
    body: list[Node]
    scope: Scope


@dataclass(frozen=True)
class _Unread:
    """A variable that only matters if it is used."""

    problem: str


@dataclass(frozen=True)
class _Exit:
    word: str
    value: Any = None


class Reader:
    def __init__(self, classes: dict[str, Callable[[list[Any]], Recorder]] | None = None) -> None:
        self._classes = classes or {}
        self._steps = 0

    def block(self, nodes: Sequence[Node], scope: Scope) -> _Exit | None:
        for statement in statements(nodes):
            if ended := self._statement(statement, scope):
                return ended
        return None

    def declare(self, nodes: Sequence[Node], scope: Scope) -> bool:
        """Whether the statement declares a variable or a function."""
        at = next((at for at, node in enumerate(nodes) if not _in_declarator(node)), len(nodes))
        words = [str(node) for node in nodes[:at] if node not in ("*", "&")]
        rest = [node for node in nodes[at:] if not is_group(node, "[") or "=" in nodes[at : nodes.index(node)]]
        if len(words) < 2 or nodes[0] == "*":
            return False
        if "," in rest and not is_group(rest[-1], "(") and ":" not in rest:  # several of one type
            first, *others = split(nodes)
            return all(self.declare(each, scope) for each in (first, *([*words[:-1], *other] for other in others)))
        if len(rest) > 1 and is_group(rest[0], "(") and is_group(rest[-1], "{"):
            scope[words[-1]] = Function(inside(rest[0]), inside(rest[-1]), scope)
            return True
        kind = next((word for word in reversed(words[:-1]) if word != "const"), "")
        try:
            value = self.value(rest[1:], scope) if rest[:1] == ["="] else self._built(kind, rest[:1], scope)
            scope[words[-1]] = value if "&" in nodes[:at] or isinstance(value, Function) else deepcopy(value)
        except UnreadableError as error:
            scope[words[-1]] = _Unread(str(error))
        return True

    def value(self, nodes: Sequence[Node], scope: Scope) -> Any:
        self._step()
        try:
            return self._value(nodes, scope)
        except (ArithmeticError, AttributeError, LookupError, TypeError) as error:
            raise _unknown(nodes) from error

    def call(self, function: Function, arguments: Sequence[Any]) -> Any:
        scope = function.scope.new_child()
        for at, parameter in enumerate(split(function.parameters)):
            declarator, *default = split(parameter, "=")
            if at < len(arguments) or default:
                scope[str(declarator[-1])] = arguments[at] if at < len(arguments) else self.value(default[0], scope)
        ended = self.block(function.body, scope)
        return ended.value if ended else None

    def _step(self) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise UnreadableError("its loops are too long to follow")

    def _statement(self, nodes: list[Node], scope: Scope) -> _Exit | None:
        self._step()
        match nodes:
            case [] | ["using" | "static_assert", *_] | [Group("(", ["void"]), *_]:
                pass
            case [Group("{", body)]:
                return self.block(body, scope.new_child())
            case ["return" | "break" | "continue" as word, *rest]:
                return _Exit(str(word), self.value(rest, scope) if rest else None)
            case ["if", Group("(", condition), *rest]:
                at = rest.index("else") if "else" in rest else len(rest)
                return self.block(rest[:at] if self._holds(condition, scope) else rest[at + 1 :], scope)
            case ["switch", Group("(", chosen), Group("{", body)]:
                ended = self.block(self._from_label(body, self.value(chosen, scope), scope), scope.new_child())
                return None if ended and ended.word == "break" else ended
            case ["for", Group("(", head), *body]:
                for turn in self._turns(head, scope.new_child()):
                    if (ended := self.block(body, turn)) and ended.word != "continue":
                        return None if ended.word == "break" else ended
            case ["++", str(name)] | [str(name), "++"]:
                _assign(name, self.value([name, "+", "1"], scope), scope)
            case [str(name), "=", *rest]:
                _assign(name, deepcopy(self.value(rest, scope)), scope)
            case [str(name), Group("[", index), "=", *rest] if self.value(index, scope) == self.value(
                [name, ".", "size", Group("(")], scope
            ):  # an array starts empty here, and is filled in order
                scope[name].append(self.value(rest, scope))
            case _ if not self.declare(nodes, scope):
                self.value(nodes, scope)
        return None

    def _holds(self, condition: Sequence[Node], scope: Scope) -> bool:
        if not isinstance(value := self.value(condition, scope), int):
            raise _unknown(condition)
        return bool(value)

    def _turns(self, head: list[Node], scope: Scope) -> Iterator[Scope]:
        match split(head, ":"), split(head, ";"):
            case [[*_, str(name)], source], [_] if isinstance(items := self.value(source, scope), list):
                yield from (scope.new_child({name: item}) for item in list(items))
            case _, [start, condition, step]:
                self._statement(start, scope)
                while self._holds(condition, scope):
                    yield scope
                    self._statement(step, scope)
            case _:
                raise _unknown(["for", Group("(", head)])

    def _from_label(self, body: list[Node], chosen: Any, scope: Scope) -> list[Node]:
        code: list[Node] = []
        starts: dict[Any, int] = {}
        for part in split(body, ":"):
            at = next((at for at, node in enumerate(part) if node in ("case", "default")), len(part))
            code += part[:at]
            if part[at:]:
                starts[self.value(part[at + 1 :], scope) if part[at + 1 :] else None] = len(code)
        return code[starts.get(chosen, starts.get(None, len(code))) :]

    def _value(self, nodes: Sequence[Node], scope: Scope) -> Any:
        if "?" in nodes:
            at, colon = nodes.index("?"), nodes.index(":") if ":" in nodes else len(nodes)
            return self.value(nodes[at + 1 : colon] if self._holds(nodes[:at], scope) else nodes[colon + 1 :], scope)
        if is_group(nodes[0], "[") and is_group(nodes[-1], "{"):
            return Function(inside(nodes[1]) if len(nodes) > 2 else [], inside(nodes[-1]), scope)
        signs = [at for at in range(1, len(nodes)) if _is_sign(nodes[at]) and not _is_sign(nodes[at - 1])]
        for level in _BINARY if signs else ():
            if at := max((at for at in signs if nodes[at] in level), default=0):
                return level[str(nodes[at])](self.value(nodes[:at], scope), self.value(nodes[at + 1 :], scope))
        if nodes[0] in ("-", "!", "*", "&", "+"):
            value = self.value(nodes[1:], scope)
            return -value if nodes[0] == "-" else not value if nodes[0] == "!" else value
        value, rest = self._first(nodes, scope)
        while rest:
            match rest:
                case [".", str(method), Group("(", listed), *rest]:
                    value = self._method(value, method, listed, scope)
                case [".", "first" | "second" as member, *rest]:
                    value = value[member == "second"]
                case [Group("[", index), *rest]:
                    value = value[self.value(index, scope)]
                case _:
                    raise _unknown(nodes)
        return value

    def _first(self, nodes: Sequence[Node], scope: Scope) -> tuple[Any, Sequence[Node]]:
        match nodes:
            case [Group("{", items), *rest]:
                return self._each(items, scope), rest
            case [Group("(", items), *rest]:
                return self.value(items, scope), rest
            case [str(name), Group("(" | "{") as listed, *rest]:
                return self._called(name, listed, scope), rest
            case [str(name), *rest] if name in scope:
                if isinstance(scope[name], _Unread):
                    raise UnreadableError(scope[name].problem)
                return scope[name], rest
        return _literal(str(nodes[0])), nodes[1:]

    def _each(self, listed: Sequence[Node], scope: Scope) -> list[Any]:
        return [self.value(part, scope) for part in split(listed)]

    def _called(self, name: str, listed: Group, scope: Scope) -> Any:
        if isinstance(scope.get(name), Function):
            return self.call(scope[name], self._each(listed.items, scope))
        if name in (*self._classes, *_LISTS, *_CASTS):
            return self._built(name, [listed], scope)
        match name, split(listed.items):
            case "strcmp", [first, second]:
                return int(self.value(first, scope) != self.value(second, scope))
            case "get", [index, items]:
                return self.value(items, scope)[self.value(index, scope)]
            case "for_each", [[*items, ".", "begin" | "cbegin", _], _, function]:
                for item in list(self.value(items, scope)):
                    self.call(self.value(function, scope), [item])
                return None
        if name in ("Input", "Output", "Attr", "AICore", "AICPU") and "this" in scope:
            return self._method(scope["this"], name, listed.items, scope)
        raise UnreadableError(f"it calls {name}, which neither it nor a header beside it defines")

    def _built(self, kind: str, initializer: Sequence[Node], scope: Scope) -> Any:
        match split(inside(initializer[0])) if initializer else []:
            case [[*items, ".", "begin" | "cbegin", _], [*same, ".", "end" | "cend", _]] if items == same:
                return list(self.value(items, scope))
        arguments = self._each(inside(initializer[0]), scope) if initializer else []
        if kind in self._classes:
            return self._classes[kind](arguments)
        if kind == "RandomDtypeFmtGen":
            return _Product(arguments)
        if kind in _CASTS and len(arguments) == 1:
            return arguments[0]
        match arguments:
            case [int(count), Symbol() as item] if kind in _LISTS and count <= MOST_ITEMS:  # also in braces
                return [item] * count
            case _ if not initializer or is_group(initializer[0], "{"):
                return arguments[0] if kind == "array" and [type(each) for each in arguments] == [list] else arguments
            case [only] if not isinstance(only, int):
                return only
            case []:
                return []
        raise _unknown([kind, *initializer])

    def _method(self, value: Any, method: str, listed: list[Node], scope: Scope) -> Any:
        if value is scope.get("this") and isinstance(scope.get(method), Function):
            return self.call(scope[method], self._each(listed, scope))
        if isinstance(value, Recorder):
            return value.call(method, lambda: self._each(listed, scope))
        match method, self._each(listed, scope):
            case "size", []:
                return len(value)
            case "c_str", []:
                return value
            case "push_back" | "emplace_back", [item]:
                return value.append(item)
            case "reserve", _:
                return None
            case "find", [key]:
                return [key, dict(value)[key]]
            case "at", [key]:
                return value[key] if isinstance(key, int) else dict(value)[key]
        raise _unknown([".", method, Group("(", listed)])


class _Product(Recorder):
    """The helper of ops-math's random operators, which crosses named lists; the last varies fastest."""

    def __init__(self, arguments: list[Any]) -> None:
        self._lists = dict(arguments[0])
        if prod(map(len, self._lists.values())) > MOST_ITEMS:
            raise UnreadableError(f"it has more than {MOST_ITEMS:,} combinations")

    def call(self, method: str, arguments: Callable[[], list[Any]]) -> Any:
        if method != "GetSequence":
            return None
        column = {name: at for at, name in enumerate(self._lists)}[arguments()[0]]
        return [row[column] for row in product(*self._lists.values())]


def statements(nodes: Sequence[Node]) -> Iterator[list[Node]]:
    """Each without its semicolon."""
    current: list[Node] = []
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        current.append(node)
        if current in (["public", ":"], ["private", ":"], ["protected", ":"]):
            current = []
        elif following != "else" and (node == ";" or (is_group(node, "{") and _ends_at_brace(current))):
            yield current[:-1] if node == ";" else current
            current = []
    if current:
        yield current


def constant(nodes: Sequence[Node]) -> Any:
    return Reader().value(nodes, Scope())


def _ends_at_brace(nodes: list[Node]) -> bool:
    if len(nodes) == 1 or nodes[0] in ("namespace", "extern", "if", "for", "switch"):
        return True
    return "=" not in nodes and nodes[0] != "return" and any(is_group(node, "(") for node in nodes)


def _in_declarator(node: Node) -> bool:
    return isinstance(node, str) and (node.isidentifier() or node in "*&")


def _is_sign(node: Node) -> bool:
    return isinstance(node, str) and node in _SIGNS


def _assign(name: str, value: Any, scope: Scope) -> None:
    next((names for names in scope.maps if name in names), scope.maps[0])[name] = value


def _literal(token: str) -> Any:
    if token in ("true", "false"):
        return token == "true"
    if token.removeprefix(OF_GE).isidentifier():
        return Symbol(token.removeprefix(OF_GE))
    if token.startswith('"') and len(token) > 1:
        return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), token[1:-1])
    digits = token.replace("'", "")
    with suppress(ValueError):
        return int(digits.rstrip("uUlL"), 8 if re.fullmatch(r"0\d+[uUlL]*", digits) else 0)
    with suppress(ValueError):
        return float(digits.rstrip("fFlL"))
    raise _unknown([token])


def _unknown(nodes: Sequence[Node]) -> UnreadableError:
    return UnreadableError(f"opgold cannot work out `{written(nodes)}` without running it")
