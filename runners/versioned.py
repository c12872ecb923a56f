"""
Hold a backend to the contract of its version of CANN.

A library may be newer than its version says: a patch release, a build of upstream's master or a vendor's package. So it
may always answer as the newest contract does, and its values are then judged. It may not answer as an earlier version.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from opgold.golden.spec.cann_versions import NEWEST, CannVersion
from opgold.golden.spec.case import Case
from opgold.golden.spec.contract import Validation
from opgold.golden.spec.earlier import changes_after, on_cann, validation_before
from opgold.golden.spec.history import Change
from opgold.golden.spec.rules import INVALID
from opgold.runners.backend import Abilities
from opgold.runners.cann.runtime.statuses import CATCH_ALLS
from opgold.runners.observation import Diagnosis
from opgold.runners.result import Result

EARLIER_CANN = "earlier_cann"  # the reason of a skip
_MAY_BE_EARLIER = "the library behaves as an earlier version of CANN does; if it is one, name it with --cann"
_HAS_REGRESSED = "the library behaves as a version of CANN before its own does, so it may have regressed"
_OF_A_MISSING_CHECK = ("wrongly_accepted", "wrong_status", "device_error", "crash", "timeout")


def run_under(
    version: CannVersion | None,
    case: Case,
    able: Abilities,
    run: Callable[[Case], Result],
    decide: Callable[[Diagnosis], Result],
) -> Result:
    """`case` is under the newest contract. None stands for an unknown version. `decide` runs nothing."""
    if able.is_peer:  # it refuses by the contract alone
        earlier = on_cann(case, version)
        if earlier.expect == case.expect:
            return run(case)
        rules = earlier.validation.broken
        said = f"the contract of CANN {version} refuses it ({', '.join(rules)}); no kernel was called"
        return replace(decide(Diagnosis("pass", "", said, "contract")), expect=earlier.expect, rules=" ".join(rules))
    if not (later := _changes(case, version, able) if version else ()):
        return _with_earlier_match(run(case), case, case.validation, version, able)
    newest, own = case.validation, validation_before(case, later)
    if _lacks_a_check(own, newest):
        return decide(_unchecked(case, later, version))
    result = run(replace(case, validation=_either(own, newest)))
    if result.reason == "wrongly_rejected" and own != newest:
        result = _as_refused(
            result, own, newest, f"CANN {version} refuses this call ({_told(_behind(case, later))})", able
        )
    rewrite = next((each for each in later if each.is_rewrite), None)
    if rewrite and result.reason == "wrongly_rejected" and result.status in INVALID.statuses:
        message = f"CANN {version} may refuse this call ({rewrite}): {result.message}"
        return replace(result, outcome="skip", reason=EARLIER_CANN, checked="nothing", message=message)
    return _with_earlier_match(result, case, own, version, able)


def _changes(case: Case, after: CannVersion | None, able: Abilities) -> list[Change]:
    """A graph goes through no aclnn function, so what has changed in only some of those leaves it alone."""
    return [each for each in changes_after(case, after) if not (each.lacks_api or (able.graph and each.apis))]


def _lacks_a_check(earlier: Validation, later: Validation) -> bool:
    return not set(earlier.unchecked) <= set(later.unchecked)


def _either(own: Validation, newest: Validation) -> Validation:
    """What is sent, so that the answer of either version passes."""
    if newest.broken:
        return replace(newest, statuses=tuple(sorted({*own.statuses, *newest.statuses})) if newest.statuses else ())
    return newest if own.broken else own


def _behind(case: Case, changes: Sequence[Change]) -> Sequence[Change]:
    """Those that change what is expected of this call."""
    return [each for each in changes if validation_before(case, [each]) != case.validation] or changes


def _told(changes: Sequence[Change]) -> str:
    return "; ".join(map(str, changes))


def _unchecked(case: Case, later: Sequence[Change], version: CannVersion | None) -> Diagnosis:
    told = _told(_behind(case, later))
    return Diagnosis("skip", "unchecked_rule", f"CANN {version} need not refuse this call, so it is not sent: {told}")


def _as_refused(result: Result, own: Validation, newest: Validation, why: str, able: Abilities) -> Result:
    """Of a call that the newest contract takes."""
    said = result.message.removeprefix("the call is valid, but ")
    if not own.broken:
        is_limited = bool(newest.api_limits) and not able.graph
        return replace(result, outcome="skip", reason="api_limit", checked="nothing") if is_limited else result
    negative = replace(result, expect="reject", rules=" ".join(own.broken), traffic=None)  # so it is not timed
    if able.graph or result.status is None or (result.status in own.statuses and result.status in CATCH_ALLS):
        # Such an answer does not tell a check from a kernel that is missing.
        return replace(negative, outcome="skip", reason=EARLIER_CANN, checked="nothing", message=f"{why}, and {said}")
    if result.status in own.statuses:
        return replace(negative, outcome="pass", reason="", message=f"{why}, and {said}")
    if not own.statuses:
        return result
    allowed = " or ".join(map(str, own.statuses))
    return replace(negative, reason="wrong_status", message=f"{why} with {allowed}, but {said}")


def _with_earlier_match(
    result: Result, case: Case, own: Validation, version: CannVersion | None, able: Abilities
) -> Result:
    """A failure that a version before this one would explain says so."""
    if result.outcome != "fail" or result.cause or not able.statuses or able.graph:
        return result
    changes = [each for each in _changes(case, None, able) if not each.is_rewrite]  # that would explain anything
    is_known = version not in (None, NEWEST)
    for boundary in dict.fromkeys(each.version for each in changes if not version or each.version <= version):
        if _explains(validation_before(case, [each for each in changes if each.version >= boundary]), own, result):
            told = _told(_behind(case, [each for each in changes if each.version == boundary]))
            advice = (
                f"CANN {version} should not do that, so it may be a regression"
                if is_known
                else "The newest contract was applied; if this CANN is that old, name its version with --cann"
            )
            message = f"{result.message.rstrip('.')}. That matches an earlier version: {told}. {advice}"
            return replace(result, message=message, cause=_HAS_REGRESSED if is_known else _MAY_BE_EARLIER)
    return result


def _explains(earlier: Validation, own: Validation, result: Result) -> bool:
    if result.reason in ("wrongly_rejected", "wrong_status") and result.status in earlier.statuses:
        return True
    if _lacks_a_check(earlier, own):
        return result.reason in _OF_A_MISSING_CHECK
    return not set(earlier.api_limits) <= set(own.api_limits)
