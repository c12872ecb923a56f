"""The worker's main loop. NumPy and torch are imported once; each plugin then gets a fork of its own."""

import importlib
import os
import pickle
import signal
import socket
import sys
import warnings
from contextlib import suppress
from io import BufferedRWPair
from typing import NoReturn

from opgold.golden.ttk.messages import Compare, Make, PluginError, Try
from opgold.golden.ttk.worker import calls, comparing, trying, ttk_utilities
from opgold.golden.ttk.worker.loading import Loader
from opgold.system.process import end_with_parent

_NEXT_PLUGIN = 77  # the status with which a fork makes way


def main(descriptor: int) -> None:
    end_with_parent(descriptor)
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    for name in ("ml_dtypes", "en_dtypes", "torch"):  # the first two teach NumPy the names of their types
        with suppress(ImportError):
            importlib.import_module(name)
    ttk_utilities.install()
    connection = socket.socket(fileno=descriptor)
    while True:
        if not (child := os.fork()):
            end_with_parent(descriptor)
            _serve(connection.makefile("rwb"))
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != _NEXT_PLUGIN:
            break
    if status < 0:  # end as the fork did, so that the cause is reported
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


def _serve(file: BufferedRWPair) -> NoReturn:
    def send(message: object) -> None:
        pickle.dump(message, file, pickle.HIGHEST_PROTOCOL)
        file.flush()

    loader = Loader(send)
    while file.peek(1):
        if (request := pickle.load(file)) is None:
            send(None)
            os._exit(_NEXT_PLUGIN)
        send(_answer(request, loader))
    os._exit(0)


def _answer(request: Make | Try | Compare, loader: Loader) -> object:
    try:
        with loader.loaded(request) as code:
            if isinstance(request, Try):
                return trying.tried(request, code)
            if isinstance(request, Make):  # on given inputs, the plugin stands in for a kernel, and needs no bound
                return calls.make(request, code, traces=request.customise)
            return comparing.compare(request, code)
    except PluginError as error:
        return error
