"""Empty tensors, axes of length 1, and rank 0."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from opgold.cases.nightly.bench import SMALL_WORK, Bench
from opgold.cases.nightly.drafting import Draft, Proposal
from opgold.cases.nightly.slots import Factors, with_values
from opgold.cases.variants import label_of, written
from opgold.golden.tensor import TensorSpec


def empties(bench: Bench) -> Iterator[Proposal]:
    """Each length at 0 and at 1 with each level, and tensors of rank 0."""
    others = [("", None), *((factor, level) for factor, levels in bench.levels.items() for level in levels[1:])]
    for slot, length, (factor, level) in itertools.product(bench.lengths, (0, 1), others):
        factors = {**bench.base, factor: level} if factor else bench.base
        if factor == slot.factor or slot not in bench.slots_of(factors):
            continue
        draft = bench.draft(with_values(factors, {slot: length}))
        if draft and (not factor or draft.is_valid) and draft.work <= SMALL_WORK:
            label, text = (f"-{factor}_{label_of(level)}"[:60], f", {factor}: {written(level)}") if factor else ("", "")
            yield Proposal(f"{slot.label}_{length}{label}", f"{slot} = {length}{text}", draft)
    for factors in bench.dtypes:
        yield from _smallest(bench, factors)


def _smallest(bench: Bench, factors: Factors) -> Iterator[Proposal]:
    dtype = bench.main_dtype(factors)
    ones = with_values(factors, {slot: 1 for slot in bench.sizes if slot.of(factors) > 1})
    for label, least in (("one_element", ones), ("all_empty", with_values(ones, dict.fromkeys(bench.lengths, 0)))):
        if draft := bench.valid(least):
            yield Proposal(f"{label}-{dtype}", label.replace("_", " "), draft)
    for rank, axis in itertools.product((0, 1), (0, -1)) if "rank" in factors else ():
        axes = {slot: axis for slot in bench.slots if slot not in bench.sizes and not slot.is_length}
        draft = bench.draft({**with_values(ones, axes), "rank": rank})
        yield from [Proposal(f"rank_{rank}_{label_of(axis)}-{dtype}", f"rank {rank}", draft)] if draft else []
        yield from _scalars(bench, draft, f"rank_{rank}_{label_of(axis)}-{dtype}")
    yield from _scalars(bench, bench.valid(factors), str(dtype))


def _scalars(bench: Bench, draft: Draft | None, label: str) -> Iterator[Proposal]:
    """Shapes () and (1,) are not the same to a kernel's checks."""
    if not (draft and draft.is_valid):
        return
    lone = [name for name, spec in draft.arguments.items() if isinstance(spec, TensorSpec) and spec.shape in ((), (1,))]
    for names in dict.fromkeys([*((name,) for name in lone), *itertools.combinations(lone, 2)]):
        swapped = {name: replace(spec := draft.arguments[name], shape=() if spec.shape else (1,)) for name in names}
        if (other := bench.judged(draft.factors, {**draft.arguments, **swapped})) and other.is_valid:
            yield Proposal(f"{label}-{'_'.join(names)}_reranked", f"() and (1,) swapped in {', '.join(names)}", other)
