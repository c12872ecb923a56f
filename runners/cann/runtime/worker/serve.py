"""The worker's main loop: answer requests until the socket closes."""

import ctypes
import os
import pickle
import socket
from contextlib import ExitStack

from opgold.runners.cann.runtime.messages import Call, CheckHealth, Find, Reply, Request, Start, Step, Survey, Trouble
from opgold.runners.cann.runtime.statuses import OUT_OF_MEMORY
from opgold.runners.cann.runtime.worker.launch import Launcher
from opgold.runners.cann.runtime.worker.libraries import InstallError, OperatorLibraries
from opgold.runners.cann.runtime.worker.runtime import AclError, Runtime
from opgold.system.process import end_with_parent
from opgold.system.tracebacks import explained


def main(descriptor: int) -> None:
    end_with_parent(descriptor)
    with ExitStack() as life:
        _Server(socket.socket(fileno=descriptor), life).serve()


class _Server:
    def __init__(self, connection: socket.socket, life: ExitStack) -> None:
        self._file, self._life = connection.makefile("rwb"), life

    def serve(self) -> None:
        while self._file.peek(1):
            answer = self._answer_or_trouble(pickle.load(self._file))
            ctypes.CDLL(None).fflush(None)  # what a library has printed belongs to this request
            self._send(answer)
            if isinstance(answer, Reply) and answer.fault:
                os._exit(0)  # an orderly end would wait for the faulted stream

    def _send(self, message: object) -> None:
        pickle.dump(message, self._file, pickle.HIGHEST_PROTOCOL)
        self._file.flush()

    def _answer_or_trouble(self, request: Request) -> object:
        try:
            return self._answer(request)
        except InstallError as error:
            return Trouble("install_fault", str(error))
        except AclError as error:
            return Trouble("out_of_memory" if error.code == OUT_OF_MEMORY else "backend_error", str(error))
        except Exception as error:
            return Trouble("harness_error", f"{type(error).__name__}: {error}")

    def _answer(self, request: Request) -> object:
        match request:
            case Start():
                self._runtime = Runtime(request, self._life)
                self._libraries = OperatorLibraries(request.install)
                return self._runtime.identity()
            case CheckHealth():
                self._runtime.check_health()
                return None
            case Survey():
                self._send(Step.LOAD)
                return self._libraries.unloadable()
            case Find():
                self._send(Step.LOAD)
                found = self._libraries.find(request.api)
                return found and found.path
            case Call():
                return self._call(request)

    def _call(self, call: Call) -> Reply | Trouble:
        self._send(Step.LOAD)
        runtime, found = self._runtime, self._libraries.find(call.api)
        if found is None:
            raise InstallError(f"no library has {call.api}")
        launcher = Launcher(runtime, found.library, self._send)
        if not runtime.has("opgoldSimAudit"):
            return launcher.perform(call)
        runtime.call("opgoldSimPlant", " ".join(call.faults).encode())
        reply = launcher.perform(call)
        if found.errors:
            return Trouble("backend_error", explained(found.errors[-1]))
        if not reply.fault and (complaint := runtime.call("opgoldSimAudit")):
            return Trouble("harness_error", f"opgold broke the protocol of the simulated device: {complaint.decode()}")
        return reply
