"""Each thread's plugin worker, started when it is first needed."""

import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any

from opgold.golden.ttk.messages import PluginError, Request, Step
from opgold.golden.ttk.row import Plugin
from opgold.system.process import WorkerLostError, WorkerProcess

_SECONDS_TO_START = 300
# The same bytes on every run: the order of a sum depends on the count of threads, and that of a set on its hashes.
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUNBUFFERED": "1",
    # Or the arrays of each case are mapped anew, and most of the time goes into page faults.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS")},
}


class _Client:
    def __init__(self) -> None:
        self._worker: WorkerProcess | None = None
        self._serving: Plugin | None = None
        self._unloadable: dict[Plugin, PluginError] = {}  # so that an import that hangs costs one deadline

    def ask(self, request: Request) -> Any:
        plugin = request.row.plugin
        assert plugin
        if plugin in self._unloadable:
            raise self._unloadable[plugin].with_traceback(None)
        try:
            answer = self._ready_for(plugin).ask(request, plugin.timeout, Step.IMPORT)
        except WorkerLostError as lost:
            error = PluginError(f"plugin_{lost.reason}", f"{plugin.members[0].file}: {lost}")
            if lost.step is Step.IMPORT:
                self._unloadable[plugin] = error
            raise error from None
        if isinstance(answer, PluginError):
            raise answer
        return answer

    def _ready_for(self, plugin: Plugin) -> WorkerProcess:
        if not (self._worker and self._worker.is_alive):
            folder = tempfile.TemporaryDirectory(prefix="opgold-plugin-")  # for whatever a plugin writes
            self._worker = WorkerProcess("opgold.golden.ttk.worker.serve", Path(folder.name), _ENVIRONMENT)
            self._serving = None
            weakref.finalize(self, _end, self._worker, folder)
        if plugin != self._serving:
            self._worker.ask(None, _SECONDS_TO_START, Step.START)
            self._serving = plugin
        return self._worker


def _end(worker: WorkerProcess, folder: tempfile.TemporaryDirectory[str]) -> None:
    worker.kill()
    folder.cleanup()


class _OfThread(threading.local):
    def __init__(self) -> None:
        self.client = _Client()


_of_thread = _OfThread()


def ask(request: Request) -> Any:
    """Raises `PluginError`."""
    return _of_thread.client.ask(request)
