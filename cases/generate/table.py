"""The code of each strategy, in the order of `strategies.NAMES`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from opgold.cases.generate import (
    arguments,
    balanced,
    blocks,
    contents,
    crossing,
    distant,
    dtype_pairs,
    edges,
    empties,
    fitted_outputs,
    limits,
    neighbours,
    pairs,
    randoms,
    specials,
    sweeps,
    triples,
)
from opgold.cases.generate.candidates import Task
from opgold.cases.generate.huge.tier import huge
from opgold.cases.generate.solver import Solver
from opgold.golden.spec.case import Tier


@dataclass(frozen=True)
class Strategy:
    tasks: Callable[[Solver], Iterator[Task]]
    tier: Tier = "nightly"
    is_seeded: bool = False  # its calls change with --seed


STRATEGIES = {
    "limit": Strategy(limits.limits),
    "argument": Strategy(arguments.arguments),
    "empty": Strategy(empties.empties),
    "view": Strategy(contents.views),
    "data": Strategy(contents.data),
    "edge": Strategy(edges.boundaries),
    "edges": Strategy(edges.boundary_pairs),
    "derived": Strategy(edges.derived),
    "large": Strategy(edges.large),
    "pair": Strategy(pairs.pairs),
    "mode": Strategy(sweeps.modes),
    "cross": Strategy(crossing.crossed),
    "long": Strategy(sweeps.long_axes),
    "block": Strategy(blocks.blocks),
    "scalar": Strategy(specials.scalars),
    "special": Strategy(specials.specials),
    "dtypes": Strategy(dtype_pairs.dtype_pairs),
    "fitted": Strategy(fitted_outputs.with_fitted_outputs),
    "triple": Strategy(triples.triples, is_seeded=True),
    "balanced": Strategy(balanced.balanced, is_seeded=True),
    "relative": Strategy(triples.relative, is_seeded=True),
    "around": Strategy(neighbours.around, is_seeded=True),
    "far": Strategy(distant.far, is_seeded=True),
    "random": Strategy(randoms.randoms, is_seeded=True),
    "huge": Strategy(huge, tier="huge"),
    "farther": Strategy(distant.farther, tier="huge"),
}
