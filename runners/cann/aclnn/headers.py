"""Hold a declared signature against aclnn_*.h files. A mismatch would be a segfault, or worse, a wrong argument."""

from collections.abc import Sequence

from opgold.golden.spec.headers import PHASE_1_TAIL, Declaration
from opgold.golden.spec.operator import Api

_PHASE_2 = ("void*", "uint64_t", "aclOpExecutor*", "void*")


def declarations_of(api: Api, declarations: Sequence[Declaration]) -> list[Declaration]:
    return [each for each in declarations if each.name in (f"{api.name}GetWorkspaceSize", api.name)]


def mismatches(api: Api, declarations: Sequence[Declaration]) -> list[str]:
    found = declarations_of(api, declarations)
    if found and all(each.name == api.name for each in found):
        return [f"{found[0].file}: {api.name} is declared, but no {api.name}GetWorkspaceSize"]
    return [f"{each.file}: {each.name} {problem}" for each in found if (problem := _mismatch(api, each))]


def _mismatch(api: Api, found: Declaration) -> str:
    own = () if found.name == api.name else api.parameters
    types = _PHASE_2 if found.name == api.name else (*(parameter.type.value for parameter in own), *PHASE_1_TAIL)
    if found.result != "aclnnStatus":
        return f"returns {found.result}, not aclnnStatus"
    if len(found.types) != len(types):
        return f"has {len(found.types)} parameters ({', '.join(found.types)}), but opgold passes {len(types)}"
    for place, (theirs, ours, name) in enumerate(zip(found.types, types, found.names, strict=True), 1):
        if theirs != ours:
            return f"takes {theirs} as parameter {place} ({name}), but opgold passes {ours}"
    # A new name does no harm. One of ours in another place means that two arguments would be swapped.
    for place, parameter in enumerate(own):
        if parameter.name in found.names and (theirs_at := found.names.index(parameter.name)) != place:
            return f"takes {parameter.name} as parameter {theirs_at + 1}, but opgold passes it as {place + 1}"
    return ""
