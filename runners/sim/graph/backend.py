"""The graph backend on a GE of our own making."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from opgold.golden.spec.case import Case
from opgold.golden.spec.graph import GraphCall, members_of
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.backend import Machine, Settings
from opgold.runners.cann.graph.backend import GraphBackend
from opgold.runners.cann.graph.install import Ge
from opgold.runners.cann.graph.messages import Node
from opgold.runners.sim.faults import FAULTS, Faults
from opgold.runners.sim.graph.build import simulated_ge
from opgold.runners.sim.graph.python_fallback import PythonFallback

FAULTS_FILE = Path(__file__).with_name("faults.yaml")
WITH_KERNELS = ("PadV2", "ArgMaxGrad")
_DEVICES = 8


class SimulatedGraphBackend(GraphBackend):
    abilities = replace(GraphBackend.abilities, real_hardware=False)
    options = (*GraphBackend.options, FAULTS)

    @classmethod
    def find(cls, settings: Settings) -> tuple[Ge, Machine]:
        Faults.of(settings.options[FAULTS.name], FAULTS_FILE)  # a misspelt one is named before anything is built
        chip = settings.chip.name if settings.chip else settings.soc
        return simulated_ge(settings.soc), Machine(chip=chip, soc=settings.soc, devices=_DEVICES)

    def check(self, cases: Sequence[Case]) -> None:
        self._faults.check_used(cases)

    def options_for(self, case: Case) -> Mapping[str, Any]:
        return {**self.settings.options, FAULTS.name: self._faults.names_for(case)}

    def node_for(
        self, case: Case, call: GraphCall, inputs: Mapping[str, Tensor], shapes: str, like: Case | None = None
    ) -> Node:
        on_ports = {member.name for _, member in members_of(call.inputs)}
        others = {name: tensor for name, tensor in inputs.items() if name not in on_ports}
        fallback = None if call.type in WITH_KERNELS else PythonFallback(case, call, others)
        node = super().node_for(case, call, inputs, shapes)
        return replace(node, faults=self._faults.names_for(like or case), fallback=fallback)

    @cached_property
    def _faults(self) -> Faults:
        return Faults.of(self.settings.options[FAULTS.name], FAULTS_FILE)
