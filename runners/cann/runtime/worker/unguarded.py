"""A launch for a sanitizer. Guards would hide a tensor's bounds from it, and poison a read of unwritten memory."""

from contextlib import ExitStack

from opgold.runners.cann.runtime.messages import Call
from opgold.runners.cann.runtime.worker.blocks import Block
from opgold.runners.cann.runtime.worker.launch import Launcher
from opgold.runners.cann.runtime.worker.runtime import Runtime
from opgold.runners.memory import GUARD, Spans, padding_after
from opgold.system.channel import Channel


class UnguardedLauncher(Launcher):
    """Each tensor and the workspace are allocations of exactly their size. Nothing is read back."""

    def _block(self, call: Call, index: int, owner: ExitStack) -> Block:
        assert call.unguarded
        spans, is_filled = call.spans[index], index not in call.unguarded.unfilled
        return _ExactBlock(self._runtime, spans, owner, _allocated(call, spans[-1][1] - 2 * GUARD), is_filled)

    def _workspace(self, call: Call, size: int, owner: ExitStack) -> int:
        return self._runtime.allocate(_allocated(call, size), owner)

    def _guards_around(self, workspace: int, size: int) -> bytes:
        return b""


def _allocated(call: Call, size: int) -> int:
    """aclrtMalloc refuses a size of 0."""
    assert call.unguarded
    return max(size + (padding_after(size, call.unguarded.padding) if call.unguarded.padding is not None else 0), 1)


class _ExactBlock(Block):
    """Its address is still that of the first guard, which is not there."""

    def __init__(self, runtime: Runtime, spans: Spans, owner: ExitStack, size: int, is_filled: bool) -> None:
        super().__init__(runtime, spans, owner, size)
        self.address -= GUARD
        self._end = spans[-1][1] - GUARD if is_filled else GUARD

    def read_back(self, channel: Channel) -> None:
        pass

    def _write(self, start: int, part: memoryview) -> None:
        low, high = max(start, GUARD), min(start + len(part), self._end)
        if low < high:
            super()._write(low, part[low - start : high - start])
