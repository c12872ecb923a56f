"""A worker's main loop: answer requests until the socket closes."""

import ctypes
import os
import pickle
import socket
from abc import ABC, abstractmethod
from contextlib import ExitStack
from typing import Any

from opgold.runners.cann.runtime.messages import Trouble
from opgold.runners.cann.runtime.statuses import OUT_OF_MEMORY
from opgold.runners.cann.runtime.worker.libraries import InstallError
from opgold.runners.cann.runtime.worker.runtime import AclError
from opgold.system.process import end_with_parent


class Server(ABC):
    def __init__(self, descriptor: int) -> None:
        end_with_parent(descriptor)
        self._file = socket.socket(fileno=descriptor).makefile("rwb")
        self._life = ExitStack()  # the steps that shut the device down

    def serve(self) -> None:
        with self._life:
            while self._file.peek(1):
                answer = self._answer_or_trouble(pickle.load(self._file))
                ctypes.CDLL(None).fflush(None)  # what a library has printed belongs to this request
                self._send(answer)
                if getattr(answer, "fault", None):
                    os._exit(0)  # an orderly end would wait for the faulted stream

    @abstractmethod
    def _answer(self, request: Any) -> object: ...

    def _send(self, message: object) -> None:
        pickle.dump(message, self._file, pickle.HIGHEST_PROTOCOL)
        self._file.flush()

    def _answer_or_trouble(self, request: object) -> object:
        try:
            return self._answer(request)
        except InstallError as error:
            return Trouble("install_fault", str(error))
        except AclError as error:
            return Trouble("out_of_memory" if error.code == OUT_OF_MEMORY else "backend_error", str(error))
        except Exception as error:
            return Trouble("harness_error", f"{type(error).__name__}: {error}")
