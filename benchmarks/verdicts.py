"""How often each policy fails a correct kernel, and passes a wrong one. Status 1 if a target is missed."""

import argparse
import itertools
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from benchmarks import derived
from benchmarks.kernels import CORRECT, WRONG, pairwise
from opgold import declare
from opgold.golden.compare.judge import judge
from opgold.golden.compare.policies.names import DEFAULT, POLICIES, STRICT
from opgold.golden.expected import Expected
from opgold.golden.numerics.bounded.summation import MOST_SUMS
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.number_types import Array, Float
from opgold.golden.tensor.tensors import Tensor

LENGTHS = (16, 1024, 65536)
_OUTPUTS, _TERMS_AT_ONCE = 4096, 2**16
_MOST_PASSES = {DEFAULT: 0.30, STRICT: 0.06}
_NEVER_ESCAPE = ("drop", "narrow", "garbage")


@dataclass(frozen=True)
class Experiment:
    seed: int
    dtype: str
    operands: int  # 1 for a sum, 2 for a dot product
    length: int
    signed: bool  # the data is uniform on [-1, 1], or else on [0, 1]


def experiments(seeds: int, lengths: Sequence[int] = LENGTHS) -> list[Experiment]:
    choices = (range(seeds), ("float16", "bfloat16", "float32"), (1, 2), lengths, (True, False))
    return [Experiment(*each) for each in itertools.product(*choices)]


def verdicts_of(experiment: Experiment) -> pd.DataFrame:
    """One row per kernel, and whether each policy passes it. The dual benchmark's peer is the pairwise kernel."""
    dtype = dtype_named(experiment.dtype)
    assert isinstance(dtype, Float)
    terms, expected = _problem(experiment, dtype)
    budget, peer = Tolerances().budget(dtype), Tensor(dtype, pairwise(terms, dtype))
    outputs, rows = {kernel: kernel(terms, dtype) for kernel in (*CORRECT, *WRONG)}, []
    for kernel, output in outputs.items():
        passes = {policy: judge(Tensor(dtype, output), expected, budget, policy, peer).passed for policy in POLICIES}
        # Garbage can happen to be the right value. No rule could fail that output, and pass the correct kernel.
        shows = not any(np.array_equal(output, outputs[each]) for each in CORRECT)
        rows.append(
            {**asdict(experiment), "kernel": kernel.__name__, "correct": kernel in CORRECT, "shows": shows, **passes}
        )
    return pd.DataFrame(rows)


def rates(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Per policy. A bug escapes if it passes on both signed and positive data."""
    policies = list(POLICIES)
    correct, wrong = (verdicts[verdicts["correct"] == each] for each in (True, False))
    escapes = wrong.groupby(["kernel", "seed", "dtype", "operands", "length"])[policies].all()
    return pd.concat(
        [
            (~correct[policies]).mean().rename("false fails"),
            wrong[wrong["shows"]][policies].mean().rename("false passes"),
            wrong[policies].mean().rename("with those that do not show"),
            wrong.groupby("kernel")[policies].mean().T,
            escapes.groupby("kernel").sum().T.add_suffix(" escapes"),
        ],
        axis=1,
    )


def missed_targets(table: pd.DataFrame) -> list[str]:
    missed = [f"{policy} fails a correct kernel" for policy in (DEFAULT, STRICT) if table["false fails"][policy]]
    for policy, most in _MOST_PASSES.items():
        if table["false passes"][policy] > most:
            missed.append(f"{policy} passes over {most:.0%} of wrong kernels")
    return missed + [f"{bug} escapes {DEFAULT}" for bug in _NEVER_ESCAPE if table[f"{bug} escapes"][DEFAULT]]


def _problem(experiment: Experiment, dtype: Float) -> tuple[Array, Expected]:
    """The float32 terms, a column for each output, and what opgold expects of their sums."""
    generator = np.random.default_rng(
        [experiment.seed, dtype.bits, len(dtype.name), experiment.operands, experiment.length]
    )
    terms, parts = np.empty((_OUTPUTS, experiment.length), np.float32), []
    for some in np.split(terms, min(terms.size // _TERMS_AT_ONCE, _OUTPUTS)):
        operands = [
            dtype.nearest(generator.uniform(-experiment.signed, 1, some.shape)) for _ in range(experiment.operands)
        ]
        some[:] = operands[0] if experiment.operands == 1 else operands[0] * operands[1]
        parts.append(_bounded_sums(operands).result(dtype))
    unbiased = bool(np.mean([part.unbiased for part in parts]) >= MOST_SUMS)  # as if they were one output
    value, scale = (np.concatenate([getattr(part, name) for part in parts]) for name in ("value", "scale"))
    return terms.T.copy(), Expected(
        Tensor(dtype, dtype.round(value)),
        replace(parts[0], value=value, scale=scale, unbiased=unbiased),
    )


def _bounded_sums(operands: Sequence[Array]) -> declare.BoundedArray:
    first, *others = map(declare.bounded, operands)
    return (first[:, None] @ others[0][..., None]).reshape(-1) if others else first.sum(1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("-j", "--jobs", type=int, default=2, help="each takes 3 GB")
    parser.add_argument("--layer-seeds", type=int, default=2)
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.jobs) as pool:
        verdicts = pd.concat(pool.map(verdicts_of, experiments(arguments.seeds)))
        of_layers = pd.concat(pool.map(derived.verdicts_of, derived.trials(arguments.layer_seeds)))
    table = rates(verdicts)
    wrong = verdicts[~verdicts["correct"]]
    print(f"{len(verdicts) - len(wrong)} correct and {len(wrong)} wrong kernels, with {_OUTPUTS} sums each")
    print(f"bugs that do not show, as the output is a correct kernel's: {Counter(wrong[~wrong['shows']]['kernel'])}")
    print(table.to_string(float_format="{:.1%}".format))
    print(f"\nderived bounds, on {len(derived.DATA)} kinds of data")
    print(derived.rates(of_layers).to_string(float_format="{:.1%}".format))
    missed = missed_targets(table) + derived.missed_targets(of_layers)
    print("\n".join(missed) or "all targets are met")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
