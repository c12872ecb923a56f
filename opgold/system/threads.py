"""Share the chunks of one large array out among the cores. NumPy releases the interpreter's lock while it works."""

import os
from collections.abc import Callable
from typing import TypeVar

_T = TypeVar("_T")
_MOST_THREADS = 8
_FEWEST_CHUNKS_EACH = 4  # fewer do not pay for a thread


def shared_out(work: Callable[[range], _T], chunks: int) -> list[_T]:
    """`work` gets consecutive numbers of chunks, and is called once per thread, so that it can reuse its buffers."""
    threads = min(_MOST_THREADS, chunks // _FEWEST_CHUNKS_EACH)
    if threads < 2 or (threads := min(threads, cores())) < 2:
        return [work(range(chunks))]
    from concurrent.futures import ThreadPoolExecutor

    first, *others = (range(chunks * each // threads, chunks * (each + 1) // threads) for each in range(threads))
    with ThreadPoolExecutor(len(others)) as pool:
        results = pool.map(work, others)
        return [work(first), *results]


def cores() -> int:
    """That this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
