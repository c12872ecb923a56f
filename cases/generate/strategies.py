"""The names of the strategies, apart from their code, which the core tier need not import."""

from opgold.cases.loader.cursor import Cursor
from opgold.system.errors import unknown_name

HUGE, FARTHER = OF_THE_HUGE_TIER = ("huge", "farther")
BLOCK = "block"  # only a blocked format has such cases
AROUND = "around"  # the only one that keeps the size of its base, which may therefore be large
FAR = "far"
NAMES = (
    *("limit", "argument", "empty", "view", "data", "edge", "edges", "derived", "large", "pair"),
    *("mode", "cross", "long", BLOCK, "scalar", "special", "dtypes", "fitted"),
    *("triple", "balanced", "relative", AROUND, FAR, "random", HUGE, FARTHER),
)
_BROUGHT_BY = {"argument": ("fitted",), "cross": ("scalar", "special", "dtypes"), AROUND: (FAR, FARTHER)}


def read_strategies(cursor: Cursor | None) -> tuple[str, ...]:
    if cursor is None:
        return NAMES
    for item in cursor.items():
        if item.text() not in NAMES:
            raise item.error(unknown_name("strategy", item.text(), NAMES))
    listed = {item.text() for item in cursor.items()}
    listed |= {BLOCK, HUGE} if listed - {AROUND, FAR, FARTHER} else set()
    listed |= {each for name in listed for each in _BROUGHT_BY.get(name, ())}
    return tuple(name for name in NAMES if name in listed)
