"""The memory that a kernel is given, and what it has done to it, whoever calls the kernel."""

GUARD = 4096  # bytes on each side of a buffer; a multiple of 512 keeps the allocator's alignment

# The start and the end, in bytes, of each part of an allocation that its image has. The last ends with the allocation.
Spans = tuple[tuple[int, int], ...]

_ALIGNMENT = 32


def padding_after(size: int, extra: int) -> int:
    """The bytes that aclrtMalloc adds to a buffer. `extra` is what `extra_padding` gives for the SoC."""
    return -size % _ALIGNMENT + extra if size else 0
