"""The backend that runs each case as a one-node GE graph on a device."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from pydantic import TypeAdapter

from opgold.golden.expected import generate_inputs
from opgold.golden.spec.arithmetic import ALWAYS_SATURATING
from opgold.golden.spec.case import Case
from opgold.golden.spec.graph import GraphCall
from opgold.golden.spec.socs import soc_of_chip
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.backend import Abilities, Machine, Settings
from opgold.runners.cann.graph import errors, nodes
from opgold.runners.cann.graph.answers import judge_reply, not_installed, placed
from opgold.runners.cann.graph.device import GraphDevice
from opgold.runners.cann.graph.install import Ge, find_ge
from opgold.runners.cann.graph.messages import Node, Options
from opgold.runners.cann.graph.outputs import outputs_of
from opgold.runners.cann.runtime.controls import controls_among
from opgold.runners.cann.runtime.install import find_install
from opgold.runners.cann.runtime.messages import Start, Status
from opgold.runners.cann.runtime.probe import probe
from opgold.runners.cann.wrap.backend import WrappableBackend, machine_under, wrapping_for
from opgold.runners.cann.wrap.command import WRAP
from opgold.runners.observation import Diagnosis, DiagnosisError, Observation, Runs
from opgold.runners.options import Option
from opgold.system.errors import InputError, describe, unknown_name

GRAPH_SHAPES = Option(
    "graph_shapes",
    f"How GE compiles a graph: {', '.join(nodes.SHAPES)}. Repeatable. Default: the first two.",
    repeatable=True,
    metavar="HOW",
)
GE_OPTIONS = Option(
    "ge_options",
    "Pass an option to GE, such as ge.jit_compile=0. Repeatable.",
    repeatable=True,
    metavar="KEY=VALUE",
    spelled="--ge-option",
)
_OURS = (*nodes.AS_GIVEN, nodes.DYNAMIC_MODE, "ge.exec.precision_mode_v2", "ge.exec.deviceId", "ge.graphRunMode")
_CONTROLS = 3  # so that one wrongly refused call does not void every negative case
_GE = TypeAdapter(Ge)


class GraphBackend(WrappableBackend):
    abilities = Abilities(real_hardware=True, statuses=True, devices=True, graph=True)
    options: ClassVar[tuple[Option, ...]] = (GRAPH_SHAPES, GE_OPTIONS, WRAP)
    own_simulation = "GE and the device were opgold's own simulation, so a pass says nothing about any Ascend kernel."

    @classmethod
    def probe(cls, settings: Settings) -> Machine:
        _shapes(settings)
        options, wrapping = _ge_options(settings), wrapping_for(settings)
        ge, machine = cls.find(settings)
        if settings.saturation and (settings.soc or machine.soc) not in ALWAYS_SATURATING:
            raise InputError(f"the {settings.backend} backend cannot switch to saturation mode; omit --saturation")
        with closing(GraphDevice(ge, settings.device, options, settings.timeout, wrapping)) as device:
            simulated, wrapping = device.probe() or machine.simulated, device.examine()
        versions = {"CANN": ge.version or "unknown"}
        machine = replace(machine, versions=versions, simulated=simulated, details=_GE.dump_python(ge, mode="json"))
        return machine_under(wrapping, machine, settings)

    @classmethod
    def find(cls, settings: Settings) -> tuple[Ge, Machine]:
        """GE does not tell which chip it has, so the runtime is asked."""
        ge = find_ge()
        try:
            identity = probe(Start(find_install(), settings.device, timeout=settings.timeout), wrapping_for(settings))
        except InputError as error:
            if not settings.soc:
                raise InputError(f"{error}. The runtime does not name the chip, so GE needs --soc") from None
            return ge, Machine()
        soc = soc_of_chip(identity.chip) or ""
        return ge, Machine(chip=identity.chip, soc=soc, devices=identity.devices, simulated=identity.simulated)

    @property
    def copies(self) -> int:
        """Each tensor is sent, copied by GE and sent back, and the outputs of each way of compiling are kept."""
        return 5 + len(_shapes(self.settings)) + (0 if self.on_device else 2)

    def columns(self, case: Case) -> dict[str, Any]:
        return {"chip": self.machine.chip, "cann_version": self.machine.versions["CANN"]}

    def lacks(self, case: Case) -> Diagnosis | None:
        return nodes.why_no_graph(case)

    def observe(self, case: Case, inputs: Mapping[str, Tensor], repeat: int) -> Observation:
        try:
            seen = self._observe(case, inputs, repeat)
        finally:
            log = self._take_log(self._device, case)
        # After a refusal, the log is of the graphs that were run as controls.
        is_own = case.expect == "ok" and not (seen.diagnosis and seen.diagnosis.reason == "wrongly_rejected")
        return log.applied(seen, seen.runs.count) if self._wrapping.is_sanitizer and is_own else seen

    def _observe(self, case: Case, inputs: Mapping[str, Tensor], repeat: int) -> Observation:
        call, ways = case.source.graph_call_of(case), _shapes(self.settings)
        columns = {"api": call.type, "library": str(self._ge.libraries[0]), "device": self.settings.device, "calls": 0}
        runs: dict[str, Runs] = {}
        diagnosis = None
        for shapes in ways:
            status = None
            try:
                node = replace(self.node_for(case, call, inputs, shapes), runs=repeat if case.expect == "ok" else 1)
                columns["calls"] = node.runs * (ways.index(shapes) + 1)
                reply = self._device.run(node)
                if status := reply.fault or reply.error_status:
                    columns |= {"status": status.code if status.code > 0 else None, "step": status.step.value}
                if (diagnosis := judge_reply(case, reply)) is None:
                    runs[shapes] = Runs()
                    for values in reply.runs:
                        runs[shapes] = runs[shapes].and_then(outputs_of(case, call, values))
                elif status and diagnosis.outcome == "pass":
                    diagnosis = self._doubt(case, call, shapes, status) or diagnosis
            except DiagnosisError as error:
                diagnosis = error.diagnosis
            if diagnosis and diagnosis.outcome != "pass":
                seen = Observation(_merged(runs), placed(diagnosis, nodes.SHAPES[shapes]), columns=columns)
                return self._within_simulator(seen, status)
        return Observation(_merged(runs), diagnosis, columns=columns)

    def node_for(
        self, case: Case, call: GraphCall, inputs: Mapping[str, Tensor], shapes: str, like: Case | None = None
    ) -> Node:
        """`like` is the case that this one is a control for."""
        options = {**_ge_options(self.settings), "ge.exec.deviceId": str(self.settings.device)}
        return nodes.node_of(case, call, inputs, shapes, options)

    def close(self) -> None:
        self._device.close()

    @cached_property
    def _ge(self) -> Ge:
        return _GE.validate_python(self.machine.details)

    @cached_property
    def _device(self) -> GraphDevice:
        settings = self.settings
        return GraphDevice(self._ge, settings.device, _ge_options(settings), settings.timeout, self._wrapping)

    @cached_property
    def _good_controls(self) -> list[Node]:
        return []

    def _doubt(self, case: Case, call: GraphCall, shapes: str, status: Status) -> Diagnosis | None:
        """GE has one status for all failures, so a refusal counts only if a valid graph of the operator runs."""
        valid = self.settings.valid_cases_like(case) if self.settings.valid_cases_like else ()
        calls = [(each, each.source.graph_call_of(each)) for each in valid if not self.lacks(each)]
        of_type = [(each, theirs) for each, theirs in calls if theirs.type == call.type]
        # Or an operator that wrongly needs an optional input would seem to check whatever a case without it breaks.
        alike = [(each, theirs) for each, theirs in of_type if _connected(theirs) == _connected(call)] or of_type
        controls = controls_among([each for each, _ in alike], case)[:_CONTROLS]
        if not controls:
            return not_installed(status) if errors.has_no_engine(status) else None
        for control in controls:
            diagnosis = self._control(control, case, shapes)
            if diagnosis is None:
                return None
            if diagnosis.reason != "wrongly_rejected":
                message = f"{errors.said(status)}; in its control, {control.id}, {diagnosis.message}"
                return Diagnosis("error", diagnosis.reason, message)
        message = f"The valid {controls[0].id} is refused too, so that shows nothing; a kernel may not be installed"
        return Diagnosis("error", "install_fault", f"{errors.said(status)}. {message}")

    def _control(self, control: Case, like: Case, shapes: str) -> Diagnosis | None:
        node = self.node_for(control, control.source.graph_call_of(control), generate_inputs(control), shapes, like)
        if (plain := replace(node, fallback=None)) in self._good_controls:
            return None
        try:
            diagnosis = judge_reply(control, self._device.run(node))
        except DiagnosisError as error:
            return error.diagnosis
        self._good_controls.extend([] if diagnosis else [plain])
        return diagnosis


def _connected(call: GraphCall) -> list[bool]:
    return [bool(port.members) for port in call.inputs]


def _merged(runs: Mapping[str, Runs]) -> Runs:
    """Two ways of compiling may round differently, so only the runs of one must agree in their bits."""
    if unsteady := [each for each in runs.values() if each.differing]:
        return unsteady[0]
    ways: list[tuple[list[str], Runs]] = []
    for shapes, each in ((shapes, each) for shapes, each in runs.items() if each.count):
        same = (names for names, earlier in ways if not earlier.and_then(each.distinct[0]).differing)
        if (names := next(same, None)) is None:
            ways.append((names := [], each))
        names.append(nodes.SHAPES[shapes])
    distinct, count = tuple(each.distinct[0] for _, each in ways), sum(each.count for each in runs.values())
    return Runs(distinct, count, ways=tuple(" and ".join(names) for names, _ in ways))


def _shapes(settings: Settings) -> Sequence[str]:
    asked = [name.strip() for each in settings.options.get(GRAPH_SHAPES.name, ()) for name in each.split(",")]
    if unknown := [name for name in asked if name not in nodes.SHAPES]:
        raise unknown_name(f"value of {GRAPH_SHAPES.flag}", unknown[0], nodes.SHAPES)
    return [name for name in nodes.SHAPES if name in (asked or nodes.USUAL_SHAPES)]


def _ge_options(settings: Settings) -> Options:
    options = {**nodes.AS_GIVEN, **({"ge.deterministic": "1"} if settings.deterministic else {})}
    for written in settings.options.get(GE_OPTIONS.name, ()):
        key, is_pair, value = (part.strip() for part in written.partition("="))
        if not (key and is_pair):
            raise InputError(f"{GE_OPTIONS.flag} takes KEY=VALUE, not {describe(written)}")
        if key in _OURS:
            raise InputError(f"opgold sets {key} itself, so {GE_OPTIONS.flag} cannot")
        options[key] = value
    return options
