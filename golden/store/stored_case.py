"""A case as its manifest tells it, for those who have the folder and not the case file."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.catalogue.source import Source
from opgold.golden.spec.calls import checked
from opgold.golden.spec.case import Case
from opgold.golden.spec.chips import Chip
from opgold.golden.spec.contract import Validation
from opgold.golden.spec.operator import Operator
from opgold.golden.store.manifest import MANIFEST, Manifest
from opgold.golden.ttk.plugin_operator import names_alone
from opgold.system.errors import InputError


def stored_case(folder: Path, manifest: Manifest, source: Source) -> Case:
    """Its inputs have no fill, since their data is in the folder."""
    operator = source.operator
    attributes = {each.name: manifest.attrs.get(each.name, each.default) for each in operator.attributes}
    tensors = [*(each for each in manifest.tensors if each.role == "input"), *manifest.outputs]
    absent = dict.fromkeys(each.name for each in (*operator.inputs, *operator.outputs))
    broken, statuses = (manifest.rules, manifest.statuses) if manifest.is_negative else ((), ())
    return Case(
        source=source,
        op=manifest.op,
        name=manifest.case.partition("/")[2],
        arguments=absent | checked(operator, attributes) | {each.name: each.spec for each in tensors},
        validation=Validation(broken, statuses, (), manifest.api, manifest.api_limits),
        soc=manifest.follows or manifest.soc,
        chosen_chip=Chip(manifest.soc, manifest.follows or manifest.soc),
        seed=manifest.seed,
        file=folder / MANIFEST,
        line=1,
        tolerance=manifest.tolerance,
        arithmetic=manifest.arithmetic,
        as_stored=True,
    )


def declared_source(manifest: Manifest, catalogue: Catalogue) -> Source:
    """The stored bounds suffice for a verdict, unless the operator has to choose among several right answers."""
    if manifest.op in catalogue.names:
        source = catalogue.source_of(manifest.op)
        if not (source.is_bundled and _is_of_a_namesake(manifest, source.operator)):
            return source
        if manifest.several_answers:
            raise InputError(f"{manifest.case} is not a case of the bundled operator {manifest.op}; give --ops")
    return catalogue.source_of(manifest.op) if manifest.several_answers else _NotAtHand(manifest)


def _is_of_a_namesake(manifest: Manifest, operator: Operator) -> bool:
    """A user's own operator may have the name of a bundled one, and other arguments."""
    inputs = (each for each in manifest.tensors if each.role == "input")
    tensors = dict.fromkeys(each.name for each in (*inputs, *manifest.outputs))
    declared: list[Any] = [*operator.inputs_in(tensors), *operator.outputs_in(tensors), *operator.attributes]
    return not {*tensors, *manifest.attrs} <= {each.name for each in declared}


@dataclass(frozen=True)
class _NotAtHand(Source):
    manifest: Manifest
    has_contract = False

    @cached_property
    def operator(self) -> Operator:
        inputs = tuple(each.name for each in self.manifest.tensors if each.role == "input")
        return names_alone(self.manifest.op, inputs, tuple(each.name for each in self.manifest.outputs))

    @property
    def code_hash(self) -> str:
        return self.manifest.code_hash

    def why_unverified(self) -> str:
        return f"the operator {self.manifest.op} was not found; give --ops"

    def attributes_of(self, case: Case) -> Mapping[str, Any]:
        return self.manifest.attrs
