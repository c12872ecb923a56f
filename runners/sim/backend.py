"""The aclnn backend on a device of our own making."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from opgold.golden.footprint import bytes_held
from opgold.golden.spec.cann_versions import NEWEST, contract_version
from opgold.golden.spec.case import Case
from opgold.golden.spec.chips import chip_named
from opgold.golden.spec.earlier import arrival_of_api
from opgold.runners.backend import NO_BACKEND, Settings
from opgold.runners.cann.aclnn.backend import AclnnBackend
from opgold.runners.cann.aclnn.routes import not_yet_there
from opgold.runners.cann.runtime.install import Install
from opgold.runners.cann.runtime.worker.libraries import SIMULATED_CANN
from opgold.runners.observation import Diagnosis
from opgold.runners.sim.build import has_kernel, simulated_install
from opgold.runners.sim.faults import FAULTS, Faults
from opgold.runners.torch.cpu import why_no_torch


class SimulatedBackend(AclnnBackend):
    abilities = replace(AclnnBackend.abilities, real_hardware=False)
    options = (*AclnnBackend.options, FAULTS)

    @classmethod
    def install_for(cls, settings: Settings) -> Install:
        Faults.of(settings.options[FAULTS.name])  # a misspelt one is named before anything is built
        install = simulated_install(settings.chip or chip_named(settings.soc))
        version = contract_version(os.environ.get(SIMULATED_CANN) or str(settings.cann or NEWEST))
        environment = {**install.environment, **({} if version == NEWEST else {SIMULATED_CANN: str(version)})}
        return replace(install, environment=environment, operator_folders=settings.catalogue.folders)

    def memory_for(self, case: Case) -> int:
        of_torch = 0 if has_kernel(case.op) else 2 * bytes_held(case, (case.inputs | case.outputs).values())
        return super().memory_for(case) + of_torch

    def check(self, cases: Sequence[Case]) -> None:
        self._faults.check_used(cases)

    def faults_for(self, case: Case) -> tuple[str, ...]:
        return self._faults.names_for(case)

    def options_for(self, case: Case) -> Mapping[str, Any]:
        return {**self.settings.options, FAULTS.name: self.faults_for(case)}

    def lacks(self, case: Case) -> Diagnosis | None:
        if self.cann and (arrival := arrival_of_api(case, self.cann)):
            return not_yet_there(case.api, self.cann, arrival)
        if case.operator.in_torch or not case.api.name:
            return super().lacks(case)
        return Diagnosis("skip", NO_BACKEND, f"{why_no_torch(case)}, so the simulated device has no {case.api.name}")

    @cached_property
    def _faults(self) -> Faults:
        return Faults.of(self.settings.options[FAULTS.name])
