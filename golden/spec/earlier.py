"""
A case under the contract of an earlier version of CANN.

Cases are always generated under the newest contract, so no id, identity or byte of data depends on the version.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from opgold.golden.spec import contract
from opgold.golden.spec.cann_versions import NEWEST, CannVersion
from opgold.golden.spec.case import Case
from opgold.golden.spec.contract import Validation
from opgold.golden.spec.history import Change
from opgold.golden.spec.operator import Operator
from opgold.golden.spec.rules import UNCHECKED, Status

API_EXISTS = "api_exists"  # among the API limits of a valid case, where its version may lack the function


def changes_after(case: Case, version: CannVersion | None) -> tuple[Change, ...]:
    """Those that this call may meet, the newest first. Without a version, all."""
    if version == NEWEST or case.left_out or not case.source.has_contract:
        return ()
    if not ((history := case.operator.history) and case.available):
        return ()
    arguments = {**case.operator.with_lists(case.arguments), "soc": case.soc}
    later = (each for each in history if version is None or version < each.version)
    found = (each for each in later if each.affects(case.validation.api, arguments))
    return tuple(sorted(found, key=lambda change: change.version, reverse=True))


def validation_before(case: Case, changes: Sequence[Change]) -> Validation:
    """With these changes undone, the newest first."""
    if not (changes := [each for each in changes if not each.lacks_api]):
        return case.newest_validation
    return contract.validate(_undone(case.operator, tuple(changes)), case.arguments, case.soc)


def on_cann(case: Case, version: CannVersion | None) -> Case:
    """With what that version expects of it. None stands for the newest."""
    case = case.newest
    if version is None:
        return case
    changes = changes_after(case, version)
    validation = validation_before(case, changes)
    if not validation.broken and any(each.lacks_api for each in changes):
        validation = replace(validation, api_limits=(*validation.api_limits, API_EXISTS))
    on_newest = None if validation == case.validation else case.validation
    return replace(case, validation=validation, on_newest=on_newest, cann=version)


@lru_cache(maxsize=256)
def _undone(operator: Operator, changes: tuple[Change, ...]) -> Operator:
    statuses: dict[str, Status] = {name: was for change in changes for name, was in change.statuses.items()}
    absent = {name for name, was in statuses.items() if was == UNCHECKED}
    rules = [rule for change in changes for rule in change.rules if rule.name not in absent]
    limits = [limit for change in changes for limit in change.limits]
    apis = tuple(
        replace(api, limits=tuple(limit for limit in (*api.limits, *limits) if limit.name not in absent))
        for api in operator.apis
    )
    return replace(operator, rules=(*operator.rules, *rules), apis=apis, earlier_statuses=statuses, history=())
