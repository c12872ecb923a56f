"""Fixes of the pads."""

from benchmarks.fixes.trigger import Call, trigger


@trigger(
    "ops-math 790433723",
    "circular_pad",
    soc="ascend910b",
    expect="reject",
    example="""
op: circular_pad
cases:
  example:
    self: {dtype: float32, shape: [1, 2, 3, 4]}
    padding: [5, 0, 1, 1]
    expect: reject
""",
)
def one_sided_pad_wraps_twice(call: Call) -> bool:
    """A pad longer than its axis was not refused if the pad of the other side was 0."""
    if call.rules != ["pads_wrap_once"] or not call["self"].size or not call["out"].size:
        return False
    padding = call.attrs["padding"]
    axes = zip(padding[::2], padding[1::2], reversed(call["self"].shape), strict=False)
    return all(min(a, b) == 0 for a, b, length in axes if max(a, b) > length + min(a, b, 0))
