"""The counts of repeat_interleave and of its gradient."""

import numpy as np

from opgold import declare

Level = str | int | tuple[int, ...]  # of the factor `repeats`: a pattern, one count or a list


@declare.rule("no count in repeats is negative", declare.UNCHECKED, needs=["repeats_dtype"])
def counts_not_negative(repeats: declare.TensorSpec | None) -> bool:
    return repeats is None or bool(repeats.elements().min(initial=0) >= 0)


def of_level(repeats: Level, length: int) -> list[int]:
    """`length` is the number of slices, for a pattern."""
    if not isinstance(repeats, str):
        return [repeats] if isinstance(repeats, int) else list(repeats)
    declare.check_readable(length)
    counts, middle = np.resize([2, 3, 1, 5, 4], length), length // 2
    zeros = {
        "zero_first": [slice(1)],
        "zero_middle": [slice(middle, middle + 1)],
        "zero_last": [slice(-1, None)],
        "every_other_zero": [slice(1, None, 2)],
        "zeros_adjacent": [slice(max(middle - 1, 0), middle + 1)],
        "zeros_all_but_one": [slice(middle), slice(middle + 1, None)],
    }
    for span in zeros.get(repeats, ()):
        counts[span] = 0
    if repeats == "one_long":  # half of the work falls to one slice
        counts[middle : middle + 1] = counts.sum()
    return list(counts.tolist())


def tensor(dtype: declare.DType, repeats: Level, counts: list[int]) -> declare.TensorSpec:
    return declare.listed(dtype, () if isinstance(repeats, int) else (len(counts),), counts)
