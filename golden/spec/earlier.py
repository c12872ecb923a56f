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
from opgold.golden.spec.operator import Arguments, Operator
from opgold.golden.spec.rules import UNCHECKED, Status

API_EXISTS = "api_exists"  # among the API limits of a valid case, where its version may lack the function


def changes_met(
    operator: Operator, arguments: Arguments, soc: str, api: str, after: CannVersion | None
) -> tuple[Change, ...]:
    """Those after that version, or else all, that affect the call. The newest comes first."""
    known = {**operator.with_lists(arguments), "soc": soc}
    later = (each for each in operator.history if after is None or after < each.version)
    return tuple(sorted((each for each in later if each.affects(api, known)), key=_version_of, reverse=True))


def changes_after(case: Case, version: CannVersion | None) -> tuple[Change, ...]:
    if version == NEWEST or case.left_out or not (case.source.has_contract and case.operator.history):
        return ()
    return changes_met(case.operator, case.arguments, case.soc, case.validation.api, version) if case.available else ()


def validation_before(case: Case, changes: Sequence[Change]) -> Validation:
    older = undone(case.operator, tuple(changes)) if changes else None
    return contract.validate(older, case.arguments, case.soc) if older else case.newest_validation


def arrival_of(operator: Operator, api: str, soc: str, after: CannVersion | None) -> CannVersion | None:
    """The version that brought this aclnn function to the SoC, unless that was no later one."""
    added = (each for each in operator.history if each.lacks_api and each.affects(api, {"soc": soc}))
    return max((each.version for each in added if after is None or after < each.version), default=None)


def arrival_of_api(case: Case, after: CannVersion | None) -> CannVersion | None:
    has_history = case.source.has_contract and not case.left_out
    return arrival_of(case.operator, case.validation.api, case.soc, after) if has_history else None


def on_cann(case: Case, version: CannVersion | None) -> Case:
    """With what that version expects of it. None stands for the newest."""
    case = case.newest
    if version is None:
        return case
    validation = validation_before(case, changes_after(case, version))
    if not validation.broken and arrival_of_api(case, version):
        validation = replace(validation, api_limits=(*validation.api_limits, API_EXISTS))
    on_newest = None if validation == case.validation else case.validation
    return replace(case, validation=validation, on_newest=on_newest, cann=version)


@lru_cache(maxsize=256)
def undone(operator: Operator, changes: tuple[Change, ...]) -> Operator:
    """As it was before these changes, of which the newest comes first."""
    statuses: dict[str, Status] = {name: was for change in changes for name, was in change.statuses.items()}
    if any(change.is_rewrite for change in changes):
        statuses |= {name: UNCHECKED for name in operator.rules_by_name if name != "not_null"}
    absent = {name for name, was in statuses.items() if was == UNCHECKED}
    rules = [rule for change in changes for rule in change.rules if rule.name not in absent]
    limits = [limit for change in changes for limit in change.limits]
    apis = tuple(
        replace(api, limits=tuple(limit for limit in (*api.limits, *limits) if limit.name not in absent))
        for api in operator.apis
    )
    return replace(operator, rules=(*operator.rules, *rules), apis=apis, earlier_statuses=statuses, history=())


def _version_of(change: Change) -> CannVersion:
    return change.version
