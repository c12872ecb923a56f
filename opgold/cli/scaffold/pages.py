"""What an aclnn*.md page of CANN's documentation says: its prototypes, its parameter tables and its SoCs."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from opgold.golden.spec import headers, socs
from opgold.golden.tensor.dtypes import DTYPES, dtype_named
from opgold.golden.tensor.number_types import DType
from opgold.system.errors import InputError

_TAG = re.compile(r"</?[A-Za-z][^<>\n]*>")  # on one line, or the x<min of a formula would swallow a prototype
_FOOTNOTE = re.compile(r"<sup>[^<]*</sup>")
_COMMENT = re.compile(r"(?<!:)//.*|/\*.*?\*/")
_FIRST_PHASE = re.compile(rf"\b(aclnn\w+{headers.PHASE_1_SUFFIX})[\s*]*\(([^()]*)\)")
_ROW = re.compile(r"<tr\b(?P<html>(?s:.*?))(?=</tr>|<tr\b|\Z)|^[ \t]*\|(?P<pipes>.*)|^[ \t]*[-*] (?P<item>.*)", re.M)
_ITEM = re.compile(r"\W*(\w+)\W*?\(([^()]*)\)(.*)")  # name(type, role): text
_INPUT, _OUTPUT = re.compile(r"输入|入参|\binput\b", re.I), re.compile(r"输出|出参|\boutput\b", re.I)
_OPTIONAL = re.compile(r"可选|\boptional\b", re.I)
# Only as a whole clause: the same words also introduce choices of value, and conditions.
_SAID_OPTIONAL = re.compile(
    r"(?:^|[。,;:])\s*(?:(?:该参数为)?可选(?:参数|输入|输出|入参)|支持传入空指针|optional)\s*(?:[。,;.]|$)", re.I
)
_DTYPE_COLUMN = re.compile(r"数据类型|data ?types?|dtypes?", re.I)
_DTYPE_LIST = r"[A-Za-z0-9_、,/ ]+"
_PRODUCTS = {
    socs.ASCEND310B: "Atlas 200I/500 A2",
    socs.ASCEND310P: "Atlas 推理系列",
    socs.ASCEND910: "Atlas 训练系列",
    socs.ASCEND910B: "Atlas A2 训练系列",
    socs.ASCEND910_93: "Atlas A3 训练系列",
    socs.ASCEND950: "Ascend 950",
}


@dataclass(frozen=True)
class Described:
    """A parameter. It is neither read nor written where the page does not say."""

    is_read: bool = False
    is_written: bool = False
    optional: bool = False
    dtypes: tuple[DType, ...] = ()


def as_header(page: str) -> str:
    """The first phases that it declares. A call in an example names no type, so it is left out."""
    text = re.sub(r"(?m)^[ \t]*>", "", _COMMENT.sub("", _TAG.sub(" ", page)))
    found = _FIRST_PHASE.findall(_plain(text))
    return "".join(f"aclnnStatus {name}({listed});\n" for name, listed in found if "aclOpExecutor" in listed)


def described(page: str, api: str) -> dict[str, Described]:
    """By the name of the parameter, in lower case."""
    heading = re.search(rf"(?m)^(#+)\W*{api}{headers.PHASE_1_SUFFIX}\b.*", page)
    if heading:  # each function has its own table
        page = re.split(rf"(?m)^#{{1,{len(heading[1])}}}\s", page[heading.end() :])[0]
    found: dict[str, Described] = {}
    titles: Sequence[str] = ()
    for cells in _rows(page):
        if any(map(_DTYPE_COLUMN.fullmatch, cells)):
            titles = cells
        elif len(cells) > 1 and (name := re.match(r"\W*([A-Za-z_]\w*)", cells[0], re.ASCII)):
            each = _described(cells, titles)
            if each.is_read or each.is_written:
                found.setdefault(name[1].lower(), each)
    return found


def unsupported_socs(page: str) -> list[str]:
    """Those that its list of products denies."""
    text = _plain(page, keep_lines=True)
    denied = r"[^:|\n]*[:|]\s*(?:不支持|\N{MULTIPLICATION SIGN})[ |]*$"
    found = [soc for soc, product in _PRODUCTS.items() if re.search(rf"(?m)^[-*| ]*{product}{denied}", text)]
    return found if len(found) < len(_PRODUCTS) else []


def _plain(text: str, *, keep_lines: bool = False) -> str:
    """Without markup, and with full-width signs and no-break spaces as in ASCII."""
    text = unicodedata.normalize("NFKC", html.unescape(_TAG.sub("", _FOOTNOTE.sub("", text))))
    text = re.sub("[\\\\`\u200b-\u200d\ufeff]", "", text)
    return text if keep_lines else " ".join(text.split())


def _rows(text: str) -> Iterator[list[str]]:
    """Of tables in HTML or Markdown, and of lists."""
    for row in _ROW.finditer(text):
        if row["html"]:
            yield [_plain(cell) for cell in re.split(r"<t[dh]\b[^<>]*>", row["html"])[1:]]
        elif row["pipes"]:
            yield [_plain(cell) for cell in re.split(r"(?<!\\)\|", row["pipes"].rstrip().removesuffix("|"))]
        elif item := _ITEM.fullmatch(_plain(row["item"] or "")):
            yield list(item.groups())


def _described(cells: Sequence[str], titles: Sequence[str]) -> Described:
    name, role, *rest = cells
    column = [cell for title, cell in zip(titles, cells, strict=False) if _DTYPE_COLUMN.fullmatch(title)]
    if column and len(titles) == len(cells):  # merged cells would shift the columns
        listed = re.fullmatch(rf"(?:数据类型)?(?:支持)?({_DTYPE_LIST})。?", column[0])
    else:
        listed = re.search(rf"数据类型支持({_DTYPE_LIST})", " ".join(rest))
    return Described(
        bool(_INPUT.search(role)),
        bool(_OUTPUT.search(role)),
        bool(_OPTIONAL.search(f"{name} {role}") or any(map(_SAID_OPTIONAL.search, rest))),
        tuple(dict.fromkeys(_dtypes(listed[1]))) if listed else (),
    )


def _dtypes(listed: str) -> Iterator[DType]:
    """Those for which opgold can make data."""
    for word in re.findall(r"\w+", listed):
        with suppress(InputError):
            if (dtype := dtype_named(word)) in DTYPES:
                yield dtype
