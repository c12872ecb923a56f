"""Which cases hold for a kernel that is no aclnn function."""

from opgold.golden.spec import contract, lists
from opgold.golden.spec.case import Case
from opgold.golden.spec.laying_out import declared_formats
from opgold.golden.tensor.tensors import PRIVATE_FORMATS
from opgold.runners.observation import Diagnosis
from opgold.runners.options import Option

ALL_CASES = Option(
    "all_cases", "Also give a function or a program the cases that exist only for aclnn, such as invalid calls.", bool
)
_CHANGE_THE_AXES = ("NHWC", "NDHWC", "HWCN", *PRIVATE_FORMATS)


def only_for_aclnn(case: Case) -> Diagnosis | None:
    why = _why(case)
    return (
        Diagnosis("skip", "aclnn_only", f"{why}; only aclnn gets such a case, unless you give {ALL_CASES.flag}")
        if why
        else None
    )


def _why(case: Case) -> str:
    if case.expect == "reject":
        return "the call is to be refused"
    if not case.source.has_contract:
        return ""
    # A function for a bundled operator is written for the declared formats. A user's own cases say what theirs takes.
    specs, declared = case.inputs | case.outputs, declared_formats(case.operator, case.arguments)
    own = {name for name, spec in specs.items() if case.source.own_files or spec.format == declared[name]}
    others = [spec for name, spec in specs.items() if not (spec.is_blocked and name in own)]
    if labels := [spec.format for spec in others if spec.format in _CHANGE_THE_AXES]:
        return f"a tensor has the format {labels[0]}"
    for output in case.operator.outputs:
        inferred = contract.inferred(case.operator, output, {**case.arguments, "soc": case.soc})
        given = lists.gathered(output.listed, case.arguments) if output.listed else [case.arguments[output.name]]
        for ours, usual in zip(given or (), (inferred or ()) if output.listed else [inferred], strict=False):
            if ours and (not usual or (ours.dtype, ours.shape) != (usual.dtype, usual.shape)):
                return f"{output.key} is {ours}, which is not what the inputs give"
    return ""
