"""The ACL runtime on one device: its life cycle, memory and stream."""

import math
from contextlib import ExitStack
from ctypes import RTLD_GLOBAL, addressof, byref, c_char, c_int32, c_uint32, c_void_p
from typing import Any

from opgold.runners.cann.runtime.messages import Identity, Start
from opgold.runners.cann.runtime.statuses import ALREADY_INITIALISED, described
from opgold.runners.cann.runtime.worker.libraries import InstallError, load
from opgold.runners.cann.runtime.worker.prototypes import DESCRIPTORS, RUNTIME, SIMULATOR, typed
from opgold.runners.memory import GUARD

_HOST_TO_DEVICE, _DEVICE_TO_HOST = 1, 2
_HUGE_PAGES_FIRST = 0
_DETERMINISTIC_OPTION = 0
_SATURATION_MODE = 0
_FOR_SANITIZER = '{"dump": {"dump_scene": "lite_exception"}}'
_DEVICE_DEADLINE_MARGIN = 10  # seconds


class AclError(Exception):
    def __init__(self, function: str, code: int, text: str) -> None:
        super().__init__(f"{function} returned {described(code, text)}")
        self.code, self.text = code, text


class Runtime:
    """All calls must come from one thread, since CANN keeps the context and the error message per thread."""

    def __init__(self, start: Start, life: ExitStack) -> None:
        """`life` gets the steps that shut it down."""
        runtime, descriptors = (load(path, RTLD_GLOBAL) for path in (start.install.runtime, start.install.descriptors))
        self._functions = {
            name: typed(library, name, prototype)
            for library, prototypes in ((runtime, RUNTIME | SIMULATOR), (descriptors, DESCRIPTORS))
            for name, prototype in prototypes.items()
            if hasattr(library, name)  # older releases lack some
        }
        self.stream = c_void_p()
        self.abandoned_executors = 0
        self._start(start, life)

    def has(self, name: str) -> bool:
        return name in self._functions

    def call(self, name: str, *arguments: object) -> Any:
        if (function := self._functions.get(name)) is None:
            raise InstallError(f"this CANN has no {name}")
        return function(*arguments)

    def check(self, name: str, *arguments: object) -> None:
        if code := self.call(name, *arguments):
            raise AclError(name, code, self.message())

    def attempt(self, name: str, *arguments: object) -> bool:
        """For what opgold can do without."""
        succeeded = self.has(name) and self.call(name, *arguments) == 0
        if not succeeded:
            self.message()
        return succeeded

    def message(self) -> str:
        """Takes the pending error text, which would otherwise pile up."""
        text: bytes | None = self.call("aclGetRecentErrMsg") if self.has("aclGetRecentErrMsg") else None
        return (text or b"").decode(errors="replace")

    def identity(self) -> Identity:
        version = [c_int32() for _ in range(3)]
        known = self.attempt("aclrtGetVersion", *map(byref, version))
        return Identity(
            chip=(self.call("aclrtGetSocName") or b"").decode(errors="replace"),
            devices=self._device_count(),
            interface=".".join(str(part.value) for part in version) if known else "",
            simulated=self.has("opgoldSimAudit"),
        )

    def allocate(self, size: int, owner: ExitStack) -> int:
        owner.callback(self.check, "aclrtFree", address := self.malloc(size))
        return address

    def malloc(self, size: int) -> int:
        address = c_void_p()
        self.check("aclrtMalloc", byref(address), size, _HUGE_PAGES_FIRST)
        return address.value or 0

    def write(self, address: int, data: bytes | memoryview) -> None:
        source = data if isinstance(data, bytes) else _address_of(data)
        self.check("aclrtMemcpy", address, len(data), source, len(data), _HOST_TO_DEVICE)

    def read_into(self, address: int, target: memoryview) -> None:
        self.check("aclrtMemcpy", _address_of(target), len(target), address, len(target), _DEVICE_TO_HOST)

    def read(self, address: int, size: int) -> bytes:
        self.read_into(address, memoryview(data := bytearray(size)))
        return bytes(data)

    def event(self, owner: ExitStack) -> c_void_p | None:
        event = c_void_p()
        if not self.attempt("aclrtCreateEvent", byref(event)):
            return None
        owner.callback(self.check, "aclrtDestroyEvent", event)
        return event

    def release_executor(self, executor: c_void_p) -> None:
        """
        For one that phase 2 will not get. CANN lets a caller destroy only an executor that it has made repeatable.

        Some cannot be made so, such as those with a copy from the host. Only the end of the process frees them.
        """
        if executor and not (
            self.attempt("aclSetAclOpExecutorRepeatable", executor)
            and self.attempt("aclDestroyAclOpExecutor", executor)
        ):
            self.abandoned_executors += 1

    def check_health(self) -> None:
        """Memory keeps what is written, and the stream finishes a task."""
        pattern = bytes(range(256)) * (GUARD // 256)
        with ExitStack() as owner:
            address = self.allocate(len(pattern), owner)
            self.write(address, pattern)
            if event := self.event(owner):
                self.check("aclrtRecordEvent", event, self.stream)
            self.check("aclrtSynchronizeStream", self.stream)
            if self.read(address, len(pattern)) != pattern:
                raise InstallError("device memory does not keep what is written to it")

    def _device_count(self) -> int:
        count = c_uint32()
        self.check("aclrtGetDeviceCount", byref(count))
        return count.value

    def _initialise_for_sanitizer(self) -> Any:
        """Its guide asks for this setting in a program that calls aclnn functions, or memcheck is less exact."""
        import tempfile  # only now, as it slows the start

        with tempfile.NamedTemporaryFile("w", prefix="acl", suffix=".json") as file:
            print(_FOR_SANITIZER, file=file, flush=True)
            return self.call("aclInit", file.name.encode())

    def _start(self, start: Start, life: ExitStack) -> None:
        code = self._initialise_for_sanitizer() if start.is_sanitized else self.call("aclInit", None)
        if code == 0:
            life.callback(self.check, "aclFinalize")
        elif code != ALREADY_INITIALISED:  # whoever was first is the one to finalise
            raise AclError("aclInit", code, self.message())
        if start.device >= (count := self._device_count()):
            raise InstallError(f"there is no device {start.device}: CANN sees {count}")
        self.check("aclrtSetDevice", start.device)
        life.callback(self.check, "aclrtResetDevice", start.device)
        if start.deterministic:  # phase 1 reads the process's setting; older releases have only the context's
            setters = ("aclrtSetSysParamOpt", "aclrtCtxSetSysParamOpt")
            if not sum(self.attempt(setter, _DETERMINISTIC_OPTION, 1) for setter in setters):
                raise InstallError("deterministic mode cannot be set, so runs cannot be compared; use --repeat 1")
        if start.saturation:  # it holds only for streams that are made later
            self.check("aclrtSetDeviceSatMode", _SATURATION_MODE)
        # Left alone, a hung kernel would hold the device for 18 minutes after its worker is killed.
        self.attempt("aclrtSetOpExecuteTimeOut", math.ceil(start.timeout) + _DEVICE_DEADLINE_MARGIN)
        self.check("aclrtCreateStream", byref(self.stream))
        life.callback(self.check, "aclrtDestroyStream", self.stream)


def _address_of(memory: memoryview) -> int:
    return addressof(c_char.from_buffer(memory))
