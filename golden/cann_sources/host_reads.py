"""The inputs whose values an operator's shape inference or tiling reads. A definition need not mark them."""

import re
from collections.abc import Iterable
from pathlib import Path

from opgold.golden.cann_sources.tokens import UnreadableError, text_of, tokens_of


def read_on_host(type: str, files: Iterable[Path]) -> frozenset[int]:
    """By their places. One whose index is a constant of another file is not found."""
    places = set()
    for file in (each for each in files if "InputsDataDependency" in text_of(each)):
        try:
            code = " ".join(tokens_of(file, includes=True))
        except UnreadableError:
            continue
        for chain in re.findall(rf"\bIMPL_OP\w* \( {re.escape(type)} \)[^;]*", code):
            for word in re.findall(r"\w+", " ".join(re.findall(r"InputsDataDependency \( \{([^}]*)", chain))):
                if found := re.match(r"(\d+)", word) or re.search(rf"\b{word} = (\d+)[uUlL]* [;,]", code):
                    places.add(int(found[1]))
    return frozenset(places)
