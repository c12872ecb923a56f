"""What aclnnMatmul, aclnnBatchMatMul and aclnnAddmm all check."""

from collections.abc import Sequence
from typing import Any

from opgold import declare
from opgold.declare import INVALID, UNCHECKED, ErrorStatus, Rule, TensorSpec, cube, dtypes, socs

from ._arithmetic import FLOAT32_RESULT

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B])


def operand_dtype(name: str) -> Rule:
    def holds(soc: str, **given: Any) -> bool:
        return given[name].dtype in (*DTYPES[soc], given["self"].dtype)  # self's own rule speaks for both

    return Rule(f"{name}_dtype", f"the SoC supports the dtype of {name}", holds, uses=(name, "self"))


def cube_math_rules(left: str, *, checks_upper_end: bool) -> tuple[Rule, Rule]:
    """`left` names the operand beside mat2. Only addmm checks the range on the SoCs that multiply in float16 alone."""

    def status(cube_math_type: int, soc: str) -> ErrorStatus:
        """161002, unless ascend310p or ascend910 does not look at that end of the range."""
        return INVALID if soc not in cube.FLOAT16_ONLY or (checks_upper_end and cube_math_type > 0) else UNCHECKED

    @declare.rule("cube_math_type is -1 to 4; ascend950 lacks -1, and ascend310p and ascend910 lack 4", status)
    def cube_math_type_range(cube_math_type: int, soc: str) -> bool:
        least = cube.KEEP_DTYPE if soc == socs.ASCEND950 else FLOAT32_RESULT
        return least <= cube_math_type <= (cube.USE_HF32 if soc in cube.FLOAT16_ONLY else cube.USE_FP32_ADD)

    def allows_float16(cube_math_type: int, **given: Any) -> bool:
        allowed = cube_math_type in (cube.ALLOW_FP32_DOWN_PRECISION, cube.USE_FP16)
        return allowed or dtypes.FLOAT32 not in (given[left].dtype, given["mat2"].dtype)

    text = "a float32 operand has a cube_math_type, 1 or 2, that allows float16"
    return cube_math_type_range, Rule(
        "float32_as_float16", text, allows_float16, INVALID, (cube_math_type_range,), cube.FLOAT16_ONLY, (left, "mat2")
    )


def plain_formats(names: Sequence[str], checked: Sequence[str]) -> Rule:
    def status(**given: Any) -> ErrorStatus:
        """161002 for FRACTAL_NZ in self, and except in addmm in out. No other format is looked at."""
        return INVALID if any(given[name] and given[name].format == "FRACTAL_NZ" for name in checked) else UNCHECKED

    return declare.no_private_format(names, status)


def inner_lengths(left: str) -> Rule:
    def holds(mat2: TensorSpec, **given: TensorSpec) -> bool:
        return given[left].shape[-1] == mat2.shape[-2:][0]

    return Rule("inner_lengths", f"{left} has as many columns as mat2 has rows", holds, needs=["rank"], uses=(left,))
