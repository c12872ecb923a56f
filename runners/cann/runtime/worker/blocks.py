"""The device memory of a call's buffers, which is filled from the channel and read back into it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from opgold.runners.cann.runtime.statuses import OUT_OF_MEMORY
from opgold.runners.cann.runtime.worker.runtime import AclError, Runtime
from opgold.runners.memory import Spans
from opgold.system.channel import Channel


class Block:
    """Of one buffer, with its guards."""

    def __init__(self, runtime: Runtime, spans: Spans, owner: ExitStack, size: int | None = None) -> None:
        self._runtime, self._spans = runtime, spans
        self._image_size = sum(end - start for start, end in spans)
        self.address = self._allocation = runtime.malloc(size or spans[-1][1])
        self._is_held = True
        owner.callback(self.free)

    def upload(self, channel: Channel) -> None:
        cursor, missing = _Cursor(self._spans), self._image_size
        while missing:
            piece = channel.receive()
            missing -= len(piece)
            for start, part in cursor.parts_of(piece):
                self._write(start, part)

    def read_back(self, channel: Channel) -> None:
        cursor = _Cursor(self._spans)

        def fill(_offset: int, piece: memoryview) -> None:
            for start, part in cursor.parts_of(piece):
                self._runtime.read_into(self.address + start, part)

        channel.send_bytes(self._image_size, fill)

    def free(self) -> None:
        if self._is_held:
            self._is_held = False
            self._runtime.check("aclrtFree", self._allocation)

    def _write(self, start: int, part: memoryview) -> None:
        self._runtime.write(self.address + start, part)


def uploaded(block_at: Callable[[int], Block], spans: Sequence[Spans], channel: Channel) -> list[Block]:
    try:
        blocks = list(map(block_at, range(len(spans))))
    except AclError as error:
        if error.code != OUT_OF_MEMORY:
            raise
        size = sum(each[-1][1] for each in spans)
        text = f"the device is out of memory for the {size / 2**30:,.1f} GiB of the tensors, so no kernel was run"
        raise AclError("aclrtMalloc", error.code, f"{text}. {error.text}".strip()) from None
    for block in blocks:
        block.upload(channel)
    return blocks


class _Cursor:
    """It goes through the spans of a block as the pieces of its image go by."""

    def __init__(self, spans: Spans) -> None:
        self._spans, self._at, self._end = iter(spans), 0, 0

    def parts_of(self, piece: memoryview) -> Iterator[tuple[int, memoryview]]:
        """Each with its offset in the block."""
        while piece:
            if self._at == self._end:
                self._at, self._end = next(self._spans)
            part, piece = piece[: self._end - self._at], piece[self._end - self._at :]
            yield self._at, part
            self._at += len(part)
