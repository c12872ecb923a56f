"""Where a count of elements or of bytes no longer fits 32 bits."""

from dataclasses import dataclass

from opgold.golden.tensor.number_types import DType


@dataclass(frozen=True)
class Limit:
    power: int
    in_bytes: bool = False

    def __str__(self) -> str:
        return f"2^{self.power} {'bytes' if self.in_bytes else 'elements'}"

    @property
    def label(self) -> str:
        return f"2p{self.power}{'_bytes' if self.in_bytes else ''}"

    def elements(self, dtype: DType) -> int:
        return (8 << self.power) // dtype.bits if self.in_bytes else 1 << self.power

    def suits(self, dtype: DType) -> bool:
        """A limit in bytes says something new only where the elements stay below theirs."""
        return not self.in_bytes or self.elements(dtype) < 2**31


PAST_INT32, PAST_UINT32 = IN_ELEMENTS = (Limit(31), Limit(32))
IN_BYTES = (Limit(31, in_bytes=True), Limit(32, in_bytes=True))
LIMITS = (*IN_BYTES, *IN_ELEMENTS)  # rising


def highest_passed(elements: int, dtype: DType) -> Limit | None:
    return next((each for each in reversed(LIMITS) if each.suits(dtype) and elements > each.elements(dtype)), None)
