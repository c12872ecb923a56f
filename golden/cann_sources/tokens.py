"""C++ as a tree of tokens: without comments, qualifiers and template arguments, and with its macros expanded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opgold.system.errors import InputError

_TOKEN = re.compile(
    r"""(?P<skip>/\*.*?\*/|//[^\n]*|\\\n)|(?P<end>\n)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""
    r"|\.\.\.|\.?\d(?:[eEpP][+-]|[\w.'])*|(?<=\#define\ )\w+\(|\w+|::|->|\#\#|\+\+|&&|\|\||[-+*=!<>]=|\S",
    re.DOTALL,
)
_CLOSING = {"(": ")", "[": "]", "{": "}"}
OF_GE = "ge::"  # stays on a dtype and a format, which a variable of the same name would otherwise hide
_DEEPEST_INCLUDE, _MOST_EXPANSIONS = 3, 20_000


class UnreadableError(InputError):
    """C++ that the readers do not follow."""


@dataclass(frozen=True)
class Group:
    bracket: str
    items: list["Node"] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.bracket}{written(self.items)}{_CLOSING[self.bracket]}"


Node = str | Group


@dataclass(frozen=True)
class _Macro:
    parameters: list[str] | None
    body: list[str]


def text_of(file: Path) -> str:
    raw = file.read_bytes()
    encoding = "utf-16" if raw.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return re.sub(r"\r\n?", "\n", raw.decode(encoding, errors="replace"))


def tokens_of(file: Path, *, includes: bool = False) -> list[str]:
    """With `includes`, the headers that it names by a relative path are read too."""
    return _plain(list(_Preprocessor(includes).tokens(file)))


def tree(tokens: Sequence[str]) -> list[Node]:
    open_groups = [Group("{")]
    for token in tokens:
        if token in _CLOSING:
            open_groups[-1].items.append(group := Group(token))
            open_groups.append(group)
        elif token not in _CLOSING.values():
            open_groups[-1].items.append(token)
        elif len(open_groups) == 1 or _CLOSING[open_groups.pop().bracket] != token:
            raise UnreadableError(f"its brackets do not match at a {token!r}")
    if len(open_groups) > 1:
        raise UnreadableError(f"a {open_groups[-1].bracket!r} is never closed")
    return open_groups[0].items


def split(nodes: Sequence[Node], separator: str = ",") -> list[list[Node]]:
    """A separator at the end starts no part."""
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if node == separator:
            parts.append([])
        else:
            parts[-1].append(node)
    return parts if parts[-1] else parts[:-1]


def is_group(node: Node | None, bracket: str) -> bool:
    return isinstance(node, Group) and node.bracket == bracket


def inside(node: Node) -> list[Node]:
    if not isinstance(node, Group):
        raise UnreadableError(f"a bracket was expected at {node!r}")
    return node.items


def written(nodes: Sequence[Node]) -> str:
    text = " ".join(map(str, nodes))
    return text if len(text) <= 60 else text[:60] + "..."


class _Preprocessor:
    def __init__(self, includes: bool) -> None:
        self._includes = includes
        self._macros: dict[str, _Macro] = {}
        self._seen: set[Path] = set()
        self._expansions = 0

    def tokens(self, file: Path, depth: int = 0) -> Iterator[str]:
        self._seen.add(file.resolve())
        code: list[str] = []
        taken: list[bool] = []  # of each open #if; nothing is defined from outside
        for line in _lines(text_of(file)):
            if line[0] != "#":
                code += line if all(taken) else []
                continue
            yield from self._expanded(code)
            code = []
            match line[1:]:
                case ["if" | "ifdef" | "ifndef" as word, *condition]:
                    taken.append(self._holds(word, condition))
                case ["else" | "elif", *_] if taken:
                    taken[-1] = not taken[-1]
                case ["endif", *_] if taken:
                    taken.pop()
                case _ if not all(taken):
                    pass
                case ["define", name, *rest] if name.endswith("(") and ")" in rest:
                    end = rest.index(")")
                    self._macros[name[:-1]] = _Macro([each for each in rest[:end] if each != ","], rest[end + 1 :])
                case ["define", name, *rest]:
                    self._macros[name] = _Macro(None, rest)
                case ["undef", name]:
                    self._macros.pop(name, None)
                case ["include", name] if self._includes and depth < _DEEPEST_INCLUDE:
                    header = file.parent / name.strip('"')
                    if header.is_file() and header.resolve() not in self._seen:
                        yield from self.tokens(header, depth + 1)
        yield from self._expanded(code)

    def _holds(self, word: str, condition: list[str]) -> bool:
        if word == "if":
            return condition != ["0"]
        return any(name in self._macros for name in condition[:1]) == (word == "ifdef")

    def _expanded(self, tokens: list[str], active: frozenset[str] = frozenset()) -> Iterator[str]:
        at = 0
        while at < len(tokens):
            name, at = tokens[at], at + 1
            macro = None if name in active else self._macros.get(name)
            if macro is None or (macro.parameters is not None and tokens[at : at + 1] != ["("]):
                yield name
                continue
            self._expansions += 1
            if self._expansions > _MOST_EXPANSIONS:
                raise UnreadableError(f"the macro {name} expands too far")
            body = macro.body
            if macro.parameters is not None:
                arguments, at = _arguments(tokens, at)
                body = _substituted(macro.parameters, body, arguments)
            yield from self._expanded(body, active | {name})


def _lines(text: str) -> Iterator[list[str]]:
    line: list[str] = []
    for found in _TOKEN.finditer(re.sub(r"#[ \t]*define[ \t]+", "#define ", text) + "\n"):
        if found.lastgroup is None:
            line.append(found[0])
        elif found.lastgroup == "end" and line:
            yield line
            line = []


def _arguments(tokens: list[str], start: int) -> tuple[list[list[str]], int]:
    arguments: list[list[str]] = [[]]
    depth = 0
    for at in range(start + 1, len(tokens)):
        if depth == 0 and tokens[at] == ")":
            return arguments, at + 1
        depth += (tokens[at] == "(") - (tokens[at] == ")")
        if depth == 0 and tokens[at] == ",":
            arguments.append([])
        else:
            arguments[-1].append(tokens[at])
    raise UnreadableError(f"the call of the macro {tokens[start - 1]} is never closed")


def _substituted(parameters: list[str], body: list[str], arguments: list[list[str]]) -> list[str]:
    given = dict(zip(parameters, arguments, strict=False))
    given["__VA_ARGS__"] = [token for each in arguments[len(parameters) - 1 :] for token in (",", *each)][1:]
    result: list[str] = []
    for token in body:
        put = given.get(token, [token])
        if result[-1:] == ["#"]:
            result[-1] = f'"{"".join(put)}"'
        elif result[-1:] == ["##"] and len(result) > 1:
            result[-2:] = [result[-2] + "".join(put[:1]), *put[1:]]
        else:
            result += put
    return result


def _plain(tokens: list[str]) -> list[str]:
    result: list[str] = []
    at = 0
    while at < len(tokens):
        token, after_name = tokens[at], bool(result) and result[-1].isidentifier()
        if token == "<" and after_name and (end := _end_of_template(tokens, at)):
            if result[-1] == "get":  # the one whose template argument is a value
                result += ["(", *tokens[at + 1 : end], ","]
                end += 1
            at = end
        elif token.startswith(("DT_", "FORMAT_")) and tokens[at - 2 : at] == ["ge", "::"]:
            result.append(OF_GE + token)
        elif token != "::":
            result.append("." if token == "->" else token)
        elif after_name and result[-1] not in ("return", "case", "const"):
            result.pop()
        at += 1
    return result


def _end_of_template(tokens: list[str], start: int) -> int:
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] == "<") - (tokens[at] == ">")
        if depth == 0:
            return at
        if not (tokens[at] in ("<", ">", ",", "::", "*", "&", "...") or tokens[at].replace("_", "").isalnum()):
            break
    return 0
