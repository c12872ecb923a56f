"""What a plugin may spend on a call that is only tried. Mostly its lines decide, and not seconds, so hosts agree."""

import resource
import signal
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from opgold.golden.ttk.messages import TOO_SLOW, PluginError

_MOST_LINES = 200_000
_MOST_SECONDS = 4  # of the processor
_MOST_BYTES = 2**29  # beyond what the process holds


class _TooSlow(BaseException):
    """A plugin's `except Exception` must not stop it."""


@contextmanager
def limited(files: Collection[str]) -> Iterator[None]:
    """Only the lines of these files count."""
    lines = 0

    def count(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal lines
        if (lines := lines + 1) > _MOST_LINES:
            raise _TooSlow(f"{_MOST_LINES:,} lines of Python")
        return count

    def ring(number: int, frame: FrameType | None) -> None:
        if not any("importlib" in each.f_code.co_filename for each, _ in traceback.walk_stack(frame)):
            raise _TooSlow(f"{_MOST_SECONDS} s")
        signal.setitimer(signal.ITIMER_PROF, _MOST_SECONDS)  # an import happens once, and must not stay half done

    before = resource.getrlimit(resource.RLIMIT_DATA)
    most = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize() + _MOST_BYTES
    if before[0] == resource.RLIM_INFINITY or most < before[0]:
        resource.setrlimit(resource.RLIMIT_DATA, (most, before[1]))
    sys.settrace(lambda frame, *_: count if frame.f_code.co_filename in files else None)
    signal.signal(signal.SIGPROF, ring)
    signal.setitimer(signal.ITIMER_PROF, _MOST_SECONDS)
    try:
        yield
    except _TooSlow as limit:
        raise PluginError(TOO_SLOW, f"it takes more than {limit} for this call") from None
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        sys.settrace(None)
        resource.setrlimit(resource.RLIMIT_DATA, before)
