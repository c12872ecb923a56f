"""Many launches of one call, each between two events. Nothing is checked or read back."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from ctypes import byref, c_float, c_int64, c_void_p
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from opgold.runners.cann.runtime.messages import Call, Reply, Status, Step
from opgold.runners.cann.runtime.statuses import OVERFLOW_NOTICES
from opgold.runners.cann.runtime.worker.launch import Launcher
from opgold.runners.cann.runtime.worker.marshal import Marshaller
from opgold.runners.cann.runtime.worker.prototypes import PHASE_2, typed
from opgold.runners.cann.runtime.worker.runtime import AclError
from opgold.runners.memory import GUARD
from opgold.runners.timing import COLD, LEAST_COPIED
from opgold.runners.timing.sampling import EVENT_TICK_MS, Sample, sampled

if TYPE_CHECKING:
    from opgold.runners.sim.noise import NoisyClock

_DEVICE_TO_DEVICE = 3
_L2_CACHE_SIZE = 302  # an aclrtDevAttr

_Copy = tuple[int, int, int]  # to, from, and the size


class _StatusError(Exception):
    def __init__(self, status: Status) -> None:
        self.status = status


class TimedLauncher(Launcher):
    """
    Each sample is: a large copy, for a warm cache one launch, an event, the timed launch, an event.

    The copy pushes the tensors out of the cache, and keeps the stream busy while the host queues the rest. On an idle
    stream, the first event would be reached at once, and the host's time for phase 2 would count.
    """

    def _perform(self, call: Call, owner: ExitStack) -> Reply:
        runtime, timing = self._runtime, call.timing
        assert timing
        addresses = [block.address for block in self._blocks(call, owner)]
        size = self._cache_size(timing.device)
        self._flush = runtime.allocate(size, owner), runtime.allocate(size, owner), size
        self._restoring = [
            self._saved(addresses[buffer] + start, end - start, owner)
            for buffer in timing.overwritten
            for start, end in call.spans[buffer]
        ]
        self._call, self._owner, self._addresses = call, owner, [each + GUARD for each in addresses]
        self._shared_workspace = 0, 0  # its address and its size

        launch: Callable[[], Sample] = self._sample
        if runtime.has("opgoldSimClock"):
            runtime.call("opgoldSimClock", True)
            owner.callback(runtime.call, "opgoldSimClock", False)
            launch = _noisy_clock(timing.night, timing.device, timing.sitting).reading(launch, timing.op, timing.case)
        try:
            return Reply(estimate=sampled(launch, EVENT_TICK_MS, timing.most_seconds))
        except _StatusError as error:  # work may be queued, so the worker ends, as after a fault
            return Reply(fault=error.status)

    def _sample(self) -> Sample:
        """An executor serves one launch, and a call may rewrite its descriptors, so each launch has its own."""
        call = self._call
        assert call.timing
        with ExitStack() as owner:
            try:
                began, copied, start, end = events = [self._event(owner) for _ in range(4)]
                timed = self._arguments(owner)
                flushing: tuple[_Copy | c_void_p, ...] = (*self._restoring, began, self._flush, copied)
                if call.timing.cache == COLD:
                    self._launch_after(timed, *flushing, start)
                else:
                    self._launch_after(self._arguments(owner), *flushing)
                    self._launch_after(timed, *self._restoring, start)
                self._queue(end)
                self._wait()
            except _StatusError:
                owner.pop_all()
                raise
            return Sample(self._elapsed(*events[2:]), self._elapsed(*events[:2]))

    def _arguments(self, owner: ExitStack) -> list[Any]:
        marshaller = Marshaller(self._runtime, self._addresses)
        return [marshaller.argument(kind, value, owner) for kind, value in self._call.arguments]

    def _launch_after(self, arguments: Sequence[Any], *tasks: _Copy | c_void_p) -> None:
        """The tasks are queued between the two phases."""
        status, size, executor = self._phase_1(self._call, arguments)
        if status:
            raise _StatusError(status)
        try:
            if size > self._shared_workspace[1]:
                self._shared_workspace = self._runtime.allocate(size, self._owner), size
            self._announce(Step.PHASE_2)
            self._queue(*tasks)
        except AclError:
            self._runtime.release_executor(executor)
            raise
        workspace = self._shared_workspace[0] if size else None
        if code := self._phase_2(workspace, size, executor, self._runtime.stream):
            raise _StatusError(Status(Step.PHASE_2, code, self._runtime.message()))

    @cached_property
    def _phase_2(self) -> Callable[..., int]:
        return typed(self._library, self._call.api, PHASE_2)

    def _queue(self, *tasks: _Copy | c_void_p) -> None:
        """Copies and events."""
        runtime = self._runtime
        for task in tasks:
            if isinstance(task, c_void_p):
                runtime.check("aclrtRecordEvent", task, runtime.stream)
            else:
                target, source, size = task
                runtime.check("aclrtMemcpyAsync", target, size, source, size, _DEVICE_TO_DEVICE, runtime.stream)

    def _wait(self) -> None:
        runtime = self._runtime
        fault = self._status(Step.SYNCHRONISE, lambda: runtime.call("aclrtSynchronizeStream", runtime.stream))
        if fault and fault.code not in OVERFLOW_NOTICES:
            raise _StatusError(fault)

    def _saved(self, address: int, size: int, owner: ExitStack) -> _Copy:
        """The copy that puts back what a launch overwrites, so that each has the data of the case."""
        original = self._runtime.allocate(size, owner)
        self._queue((original, address, size))
        self._runtime.check("aclrtSynchronizeStream", self._runtime.stream)
        return address, original, size

    def _event(self, owner: ExitStack) -> c_void_p:
        """CANN's documents allow a second record only for another kind of event."""
        event = c_void_p()
        self._runtime.check("aclrtCreateEvent", byref(event))
        owner.callback(self._runtime.check, "aclrtDestroyEvent", event)
        return event

    def _elapsed(self, start: c_void_p, end: c_void_p) -> float:
        milliseconds = c_float()
        self._runtime.check("aclrtEventElapsedTime", byref(milliseconds), start, end)
        return milliseconds.value

    def _cache_size(self, device: int) -> int:
        size = c_int64()
        self._runtime.attempt("aclrtGetDeviceInfo", device, _L2_CACHE_SIZE, byref(size))
        return max(size.value, LEAST_COPIED)


@cache
def _noisy_clock(night: int, device: int, sitting: int) -> "NoisyClock":
    from opgold.runners.sim.noise import NoisyClock

    return NoisyClock(night, device, sitting)
