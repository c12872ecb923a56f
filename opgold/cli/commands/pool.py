"""Work through a list on several cores."""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from opgold.system.errors import InputError
from opgold.system.process import end_with_parent

_Item = TypeVar("_Item")
_T = TypeVar("_T")
_FEWEST_FOR_PROCESSES = 64
_AT_ONCE = 16
_of_this_process: list[Callable[[int], Any]] = []  # in a forked worker, its one task


@contextmanager
def in_parallel(
    work: Callable[[_Item], _T], items: Sequence[_Item], jobs: int, *, may_fork: bool
) -> Iterator[Iterator[_T]]:
    """
    Yields the results, in order. Many items are mostly small ones, for which threads would only take turns.

    Forked workers start at once and have the items already. They are made before this yields.
    """
    if jobs == 1 or len(items) == 1:
        yield map(work, items)
        return
    pool: Executor
    if is_forked := may_fork and len(items) >= _FEWEST_FOR_PROCESSES:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        pool = ProcessPoolExecutor(jobs, get_context("fork"), _adopt, (lambda number: work(items[number]),))
    else:
        pool = ThreadPoolExecutor(jobs)
    try:
        yield pool.map(_perform, range(len(items)), chunksize=_AT_ONCE) if is_forked else pool.map(work, items)
    except BrokenExecutor:
        raise InputError("a worker process died, perhaps out of memory; try again with -j 1") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(task: Callable[[int], Any]) -> None:
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    _of_this_process.append(task)


def _perform(number: int) -> Any:
    return _of_this_process[0](number)
