"""The memory that a kernel is given, and what it has done to it, whoever calls the kernel."""

GUARD = 4096  # bytes on each side of a buffer; a multiple of 512 keeps the allocator's alignment
