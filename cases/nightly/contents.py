"""Each tensor in turn as a view, and each input in turn with special data."""

import itertools
from collections.abc import Iterator

from opgold.cases.nightly.bench import Bench
from opgold.cases.nightly.changes import PLACES, SPECIALS, SPREADS, VIEWS, special, spread, viewed
from opgold.cases.nightly.drafting import Draft, Proposal
from opgold.cases.nightly.slots import Factors

_WIDE_ROW = 300  # past a vector register in every dtype, and aligned to nothing
_LONG_SUMS = (2049, 20001, 65537)  # past what float16 counts, past a folded sum's 16384, and past 16 bits


def _widened(bench: Bench, factors: Factors, row: int = _WIDE_ROW) -> Draft | None:
    return (bench.innermost and bench.fitted(factors, {bench.innermost: row})) or bench.valid(factors)


def views(bench: Bench) -> Iterator[Proposal]:
    if not bench.base_draft:
        return
    names = bench.device_tensors(bench.base_draft)
    ranks = [rank for rank in bench.levels.get("rank", ()) if rank is not None]
    for name, kind in itertools.product([*names, "all"], VIEWS):
        changes = [(each, viewed(kind, written=bench.is_output(each))) for each in names if name in (each, "all")]
        chance = bench.chance("view", name, kind)
        drafts = {
            "": bench.base_draft,
            "-wide": _widened(bench, bench.context(chance)),
            "-long": _widened(bench, bench.context(chance), 4099),
            "-deep": bench.valid({**bench.context(chance), "rank": max(ranks)}) if ranks else None,
        }
        for label, draft in drafts.items():
            if changed := bench.changed(draft, changes):
                yield Proposal(f"{name}_{kind}{label}", f"{kind} view of {name}", changed)


def data(bench: Bench) -> Iterator[Proposal]:
    inputs = [each for each in bench.operator.free_inputs if bench.base.get(each.name, True)]
    for turn, factors in enumerate(bench.dtypes):
        dtype, draft = bench.main_dtype(factors), _widened(bench, factors)
        for declared, kind in itertools.product(inputs, SPECIALS):
            # Random bits already have these everywhere, so a copy gets fewer cases in its further dtypes.
            sparing = declared.shape_only or (declared.copied and turn >= 4)
            for place in [bench.chance("place", dtype, kind).choice(PLACES)] if sparing else PLACES:
                if changed := bench.changed(draft, [(declared.name, special(kind, place))]):
                    yield Proposal(
                        f"{declared.name}_{kind}_{place}-{dtype}", f"{kind} in {declared.name} ({place})", changed
                    )
        for kind in SPREADS if turn < 4 else ():
            for names in dict.fromkeys([(inputs[0].name,), tuple(each.name for each in inputs)]) if inputs else ():
                if changed := bench.changed(draft, [(name, spread(kind)) for name in names]):
                    yield Proposal(f"{'_'.join(names)}_{kind}-{dtype}", f"{kind} in {', '.join(names)}", changed)
    if any(output.accuracy == "sum" for output in bench.operator.outputs):
        yield from _long_sums(bench)


def _long_sums(bench: Bench) -> Iterator[Proposal]:
    """Of one sign, a narrow accumulator stalls; around zero, a dropped term shows. Any size may be the sum's length."""
    computed = [each.name for each in bench.operator.free_inputs if not each.shape_only]
    slots = [slot for slot in bench.sizes if slot.is_length or slot not in bench.bound]
    for slot, length, factors in itertools.product(slots, _LONG_SUMS, bench.dtypes):
        if length == _LONG_SUMS[-1] and factors is not bench.chance("longest", slot).choice(bench.dtypes):
            continue
        dtype = bench.main_dtype(factors)
        kind = bench.chance("sum", slot, length, dtype).choice(["positive", "positive", "ones", "negative"])
        if changed := bench.changed(bench.fitted(factors, {slot: length}), [(name, spread(kind)) for name in computed]):
            yield Proposal(f"{slot.label}_{length}_{kind}-{dtype}", f"{kind} with {slot} = {length}", changed)
