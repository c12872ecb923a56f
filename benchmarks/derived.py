"""Hold the derived bounds against the kernels of `layers`, on data of every pattern."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
import torch

from benchmarks.layers import LAYERS
from opgold import declare
from opgold.golden.compare.judge import judge
from opgold.golden.compare.policies.names import DEFAULT, STRICT
from opgold.golden.compare.power import power_of
from opgold.golden.expected import expected_of
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.number_types import Array, DType, Float, float_of
from opgold.golden.tensor.tensors import Tensor

Shape = tuple[int, ...]
# All of it is given as values: nothing tells the bounds how it was made.
DATA: Mapping[str, Callable[[np.random.Generator, Shape], Array]] = {
    "uniform": lambda source, shape: source.uniform(-1, 1, shape),
    "positive": lambda source, shape: source.uniform(0, 1, shape),
    "normal": lambda source, shape: source.normal(size=shape),
    "offset": lambda source, shape: source.normal(3, 0.1, shape),
    "heavy tails": lambda source, shape: source.standard_t(3, shape).clip(-30, 30),
    "constant": lambda source, shape: np.full(shape, source.uniform(0.1, 0.9)),
    "sorted": lambda source, shape: np.sort(source.uniform(-1, 1, shape)),
    "alternating": lambda source, shape: source.uniform(0.5, 1, shape) * (-1) ** np.arange(shape[-1]),
    "signs": lambda source, shape: source.choice([-1.0, 1.0], shape),
}
_ALWAYS_CAUGHT = "zeros"


@dataclass(frozen=True)
class Trial:
    seed: int
    layer: str
    size: int  # which of its choices of shapes
    dtype: str
    data: str


def trials(seeds: int) -> list[Trial]:
    sizes = [(layer.name, size) for layer in LAYERS for size in range(len(layer.shapes))]
    choices = itertools.product(range(seeds), sizes, ("float16", "bfloat16", "float32"), DATA)
    return [Trial(seed, *size, dtype, data) for seed, size, dtype, data in choices]


def verdicts_of(trial: Trial) -> pd.DataFrame:
    """One row per kernel."""
    layer, dtype = next(each for each in LAYERS if each.name == trial.layer), float_of(dtype_named(trial.dtype))
    source, out = np.random.default_rng([trial.seed, trial.size]), layer.output or dtype
    inputs = [Tensor(dtype, dtype.round(DATA[trial.data](source, shape))) for shape in layer.shapes[trial.size]]
    with np.errstate(all="ignore"):
        expected = expected_of(layer.reference(*map(declare.bounded, inputs), dtype), out)
    budget, tensors = expected.budget(Tolerances(), "", None), [torch.from_numpy(x.wide()).float() for x in inputs]
    outputs = {
        name: _held(kernel(*tensors, dtype=declare.torch_dtype(dtype)), out)
        for name, kernel in {**layer.correct, **layer.wrong}.items()
    }
    is_inconclusive, rows = power_of(expected, budget).passes_zeros, []
    for name, output in outputs.items():
        verdicts = {policy: judge(output, expected, budget, policy) for policy in (DEFAULT, STRICT)}
        shows = not any(np.array_equal(output.wide(), outputs[each].wide()) for each in layer.correct)
        facts = {"kernel": name, "correct": name in layer.correct, "shows": shows, "inconclusive": is_inconclusive}
        passes = {policy: verdict.passed for policy, verdict in verdicts.items()}
        rows.append({**asdict(trial), **facts, "used": verdicts[DEFAULT].tolerance_used, **passes})
    return pd.DataFrame(rows)


def _held(result: torch.Tensor, dtype: DType) -> Tensor:
    values = result.double().numpy()
    return Tensor(
        dtype, dtype.round(values) if isinstance(dtype, Float) else values.round().clip(-128, 127).astype(np.int8)
    )


def rates(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Per layer. An inconclusive trial passes nothing."""
    correct, wrong = verdicts[verdicts["correct"]], verdicts[~verdicts["correct"] & verdicts["shows"]]
    wrong = wrong.assign(**{policy: wrong[policy] & ~wrong["inconclusive"] for policy in (DEFAULT, STRICT)})
    by_correct, by_wrong = (each.groupby("layer", sort=False) for each in (correct, wrong))
    columns = {
        "correct": by_correct.size(),
        "false fails": by_correct[DEFAULT].agg(lambda passed: (~passed).sum()),
        "under strict": by_correct[STRICT].agg(lambda passed: (~passed).sum()),
        "most used": by_correct["used"].max(),
        "inconclusive": by_correct["inconclusive"].mean(),
        "wrong": by_wrong.size(),
        "false passes": by_wrong[DEFAULT].mean(),
        "strict": by_wrong[STRICT].mean(),
        "5% off passes": wrong[wrong["kernel"] == "5% off"].groupby("layer", sort=False)[DEFAULT].mean(),
    }
    return pd.DataFrame(columns)


def missed_targets(verdicts: pd.DataFrame) -> list[str]:
    correct = verdicts[verdicts["correct"]]
    missed = [
        f"{policy} fails {row.kernel!r} of {row.layer} on {row.data} {row.dtype}, size {row.size}, seed {row.seed}"
        for policy in (DEFAULT, STRICT)
        for row in correct[~correct[policy]].itertuples()
    ]
    zeros = verdicts[(verdicts["kernel"] == _ALWAYS_CAUGHT) & verdicts["shows"] & ~verdicts["inconclusive"]]
    return missed + [
        f"zeros pass for {row.layer} on {row.data} {row.dtype}" for row in zeros[zeros[DEFAULT]].itertuples()
    ]
