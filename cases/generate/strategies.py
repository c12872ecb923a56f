"""The names of the strategies, apart from their code, which the core tier need not import."""

from opgold.cases.loader.cursor import Cursor
from opgold.system.errors import unknown_name

HUGE = "huge"  # only that tier needs it
BLOCK = "block"  # only a blocked format has such cases
AROUND = "around"  # the only one that keeps the size of its base, which may therefore be large
NAMES = (
    *("limit", "argument", "empty", "view", "data", "edge", "edges", "derived", "large", "pair"),
    *("mode", "cross", "long", BLOCK, "triple", "balanced", "relative", AROUND, "random", HUGE),
)


def read_strategies(cursor: Cursor | None) -> tuple[str, ...]:
    if cursor is None:
        return NAMES
    for item in cursor.items():
        if item.text() not in NAMES:
            raise item.error(unknown_name("strategy", item.text(), NAMES))
    listed = {item.text() for item in cursor.items()}
    return tuple(name for name in NAMES if name in listed or (name in (BLOCK, HUGE) and listed - {AROUND}))
