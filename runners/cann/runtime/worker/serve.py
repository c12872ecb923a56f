"""The worker that makes aclnn calls."""

from opgold.runners.cann.runtime.messages import Call, CheckHealth, Find, Reply, Request, Start, Step, Survey, Trouble
from opgold.runners.cann.runtime.worker.launch import Launcher
from opgold.runners.cann.runtime.worker.libraries import InstallError, OperatorLibraries
from opgold.runners.cann.runtime.worker.runtime import Runtime
from opgold.runners.cann.runtime.worker.server import Server
from opgold.runners.cann.runtime.worker.timed import TimedLauncher
from opgold.runners.cann.runtime.worker.unguarded import UnguardedLauncher
from opgold.system.tracebacks import explained


def main(*descriptors: int) -> None:
    _AclnnServer(*descriptors).serve()


class _AclnnServer(Server):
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
                self._channel.announce(Step.LOAD)
                return self._libraries.unloadable()
            case Find():
                self._channel.announce(Step.LOAD)
                found = self._libraries.find(request.api)
                return found and found.path
            case Call():
                return self._call(request)

    def _call(self, call: Call) -> Reply | Trouble:
        self._channel.announce(Step.LOAD)
        runtime, found = self._runtime, self._libraries.find(call.api)
        if found is None:
            raise InstallError(f"no library has {call.api}")
        kind = TimedLauncher if call.timing else UnguardedLauncher if call.unguarded else Launcher
        launcher = kind(runtime, found.library, self._channel)
        if not runtime.has("opgoldSimAudit"):
            return launcher.perform(call)
        runtime.call("opgoldSimPlant", " ".join(call.faults).encode())
        reply = launcher.perform(call)
        if found.errors:
            return Trouble("backend_error", explained(found.errors[-1]))
        if not reply.fault and (complaint := runtime.call("opgoldSimAudit")):
            return Trouble("harness_error", f"opgold broke the protocol of the simulated device: {complaint.decode()}")
        return reply
