"""Bugs of the pads."""

from benchmarks.fixes.trigger import Call, trigger


@trigger(
    "ops-math 9bcf6c291",
    "replication_pad",
    "reflection_pad",
    example="""
op: replication_pad
cases:
  example:
    self: {dtype: complex64, shape: [2, 3, 4]}
    padding: [1, 1]
""",
)
def complex_sent_to_a_kernel_without_it(call: Call) -> bool:
    """complex64 went to PadV3 on the AI Core, whose definition lacks that dtype."""
    return call["self"].dtype == "complex64" and call["self"].size > 0 and call["out"].size > 0
