"""One call: upload, the two phases, synchronisation, read-back, and the freeing of it all."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from ctypes import CDLL, byref, c_float, c_int32, c_uint64, c_void_p
from dataclasses import replace
from typing import Any

from opgold.runners.cann.runtime.messages import Call, Reply, Status, Step
from opgold.runners.cann.runtime.statuses import OUT_OF_MEMORY, OVERFLOW_NOTICES, is_device_fault
from opgold.runners.cann.runtime.worker.blocks import Block, uploaded
from opgold.runners.cann.runtime.worker.marshal import Marshaller
from opgold.runners.cann.runtime.worker.prototypes import PHASE_1_TAIL, PHASE_2, typed
from opgold.runners.cann.runtime.worker.runtime import AclError, Runtime
from opgold.runners.memory import GUARD
from opgold.system.channel import Channel


class Launcher:
    def __init__(self, runtime: Runtime, library: CDLL, channel: Channel) -> None:
        self._runtime, self._library, self._channel = runtime, library, channel
        self._step = Step.UPLOAD

    def perform(self, call: Call) -> Reply:
        with ExitStack() as owner:
            try:
                reply = self._perform(call, owner)
            except AclError as error:
                if not (is_device_fault(error.code) and self._step in (Step.SYNCHRONISE, Step.READ_BACK)):
                    raise
                reply = Reply(fault=Status(Step.READ_BACK, error.code, error.text))
            if reply.fault:  # the kernel may still be running, so nothing is safe to free; the process ends instead
                owner.pop_all()
            self._announce(Step.FREE)
        return replace(reply, abandoned_executors=count) if (count := self._runtime.abandoned_executors) else reply

    def _perform(self, call: Call, owner: ExitStack) -> Reply:
        blocks, marshaller, arguments = self._upload(call, owner)
        error_status, size, executor = self._phase_1(call, arguments)
        if error_status:
            reply = Reply(error_status, fault=error_status if is_device_fault(error_status.code) else None)
        else:
            reply = self._launch(call, size, executor, owner)
        if reply.fault:
            return reply

        self._announce(Step.READ_BACK)
        shapes = marshaller.shapes()
        for block in blocks:
            block.read_back(self._channel)
            block.free()  # a simulator has it in the host's memory, which the outputs now need
        return replace(reply, shapes=shapes) if shapes else reply

    def _upload(self, call: Call, owner: ExitStack) -> tuple[list[Block], Marshaller, list[Any]]:
        """Gives the C arguments of the first phase too."""
        blocks = self._blocks(call, owner)
        marshaller = Marshaller(self._runtime, [block.address + GUARD for block in blocks])
        return blocks, marshaller, [marshaller.argument(kind, value, owner) for kind, value in call.arguments]

    def _blocks(self, call: Call, owner: ExitStack) -> list[Block]:
        self._announce(Step.UPLOAD)
        return uploaded(lambda index: self._block(call, index, owner), call.spans, self._channel)

    def _block(self, call: Call, index: int, owner: ExitStack) -> Block:
        return Block(self._runtime, call.spans[index], owner)

    def _phase_1(self, call: Call, arguments: Sequence[Any]) -> tuple[Status | None, int, c_void_p]:
        """Gives the size of the workspace, and the executor."""
        size, executor = c_uint64(), c_void_p()
        prototype = (c_int32, *map(type, arguments), *PHASE_1_TAIL)
        phase_1 = typed(self._library, f"{call.api}GetWorkspaceSize", prototype)
        results = [
            None if is_null else byref(it) for it, is_null in zip((size, executor), call.null_results, strict=True)
        ]
        self._runtime.message()
        return self._status(Step.PHASE_1, lambda: phase_1(*arguments, *results)), size.value, executor

    def _launch(self, call: Call, size: int, executor: c_void_p, owner: ExitStack) -> Reply:
        runtime, stream = self._runtime, self._runtime.stream
        with ExitStack() as until_launched:
            until_launched.callback(runtime.release_executor, executor)
            if not call.launch:
                return Reply()
            workspace = self._workspace(call, size, owner) if size else None
            events = [runtime.event(owner), runtime.event(owner)]
            phase_2 = typed(self._library, call.api, PHASE_2)
            until_launched.pop_all()  # phase 2 releases the executor, also when it fails

        timed = all(events) and runtime.attempt("aclrtRecordEvent", events[0], stream)
        error_status = self._status(Step.PHASE_2, lambda: phase_2(workspace, size, executor, stream))
        if error_status and is_device_fault(error_status.code):
            return Reply(fault=error_status)
        timed = timed and runtime.attempt("aclrtRecordEvent", events[1], stream)
        # Also after an error status: a chain of kernels may have been queued in part.
        fault = self._status(Step.SYNCHRONISE, lambda: runtime.call("aclrtSynchronizeStream", stream))
        if fault and fault.code not in OVERFLOW_NOTICES:
            return Reply(error_status, fault)

        elapsed = c_float()
        timed = (
            timed and not (error_status or fault) and runtime.attempt("aclrtEventElapsedTime", byref(elapsed), *events)
        )
        guards = self._guards_around(workspace, size) if workspace else b""
        milliseconds = elapsed.value if timed else None
        return Reply(error_status, workspace_size=size, workspace_guards=guards, milliseconds=milliseconds)

    def _workspace(self, call: Call, size: int, owner: ExitStack) -> int:
        total = size + 2 * GUARD
        if total >= 2**63:
            raise AclError("aclrtMalloc", OUT_OF_MEMORY, f"phase 1 asks for a workspace of {size} bytes")
        block = self._runtime.allocate(total, owner)
        self._runtime.check("aclrtMemset", block, total, call.workspace_poison, total)
        self._runtime.write(block, call.workspace_guards[:GUARD])
        self._runtime.write(block + GUARD + size, call.workspace_guards[GUARD:])
        return block + GUARD

    def _guards_around(self, workspace: int, size: int) -> bytes:
        return self._runtime.read(workspace - GUARD, GUARD) + self._runtime.read(workspace + size, GUARD)

    def _announce(self, step: Step) -> None:
        self._step = step
        self._channel.announce(step)

    def _status(self, step: Step, action: Callable[[], int]) -> Status | None:
        self._announce(step)
        code = action()
        return Status(step, code, self._runtime.message()) if code else None
