"""Interrupt code that takes too long, as Ctrl-C would."""

import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_AGAIN = 0.1  # seconds
_LONGEST = 10**8  # that every system's timer takes


class OutOfTime(KeyboardInterrupt):
    """Whatever cleans up after Ctrl-C, such as by killing a hung worker, does so after this too."""


@contextmanager
def time_limit(seconds: float, unless: Callable[[], bool] = lambda: False) -> Iterator[None]:
    """
    Raises `OutOfTime` in the block, but not while `unless` holds, nor within an import, which would stay half done.

    A call into C ends first. Only the main thread can be interrupted, so in another there is no limit.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    imports_around = _imports_under_way(None)

    def ring(number: int, frame: FrameType | None) -> None:
        if unless() or _imports_under_way(frame) > imports_around:
            signal.setitimer(signal.ITIMER_REAL, _AGAIN)
        else:
            raise OutOfTime

    handler = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, min(max(seconds, 1e-3), _LONGEST))
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)


def _imports_under_way(frame: FrameType | None) -> int:
    return sum(each.f_code.co_name == "_find_and_load" for each, _ in traceback.walk_stack(frame))
