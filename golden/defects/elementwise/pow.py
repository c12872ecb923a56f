from opgold.declare import Number, TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect

_BEFORE_950 = (*socs.BEFORE_A2, *socs.A2_A3)
_FILE = "math/pow/op_api/aclnn_pow.cpp"


@defect(
    "aclnnPowTensorScalar looks only at the real part of a complex exponent, and squares self if that is 2.",
    fails_as="mismatch",
    socs=_BEFORE_950,
    since="8.5.0",
    evidence=Evidence("ops-math", _FILE, "canUseSquare"),
    examples={"pow_tensor_scalar": "self: {dtype: float32, values: [2]}\nexponent: 2+1j"},
)
def pow_squares_for_complex_exponent(self: TensorSpec, exponent: Number) -> bool:
    """The exponent has the real part 2 and an imaginary part."""
    return bool(self.size and exponent.imag) and exponent.real == 2


@defect(
    "aclnnPowTensorScalar looks only at the real part of a complex exponent, and copies self if that is 1.",
    fails_as="mismatch",
    socs=_BEFORE_950,
    since="9.1.0",
    evidence=Evidence("ops-math", _FILE, "canNoUseOp"),
    examples={"pow_tensor_scalar": "self: {dtype: float32, values: [2]}\nexponent: 1+1j"},
)
def pow_copies_for_complex_exponent(self: TensorSpec, exponent: Number) -> bool:
    """The exponent has the real part 1 and an imaginary part."""
    return bool(self.size and exponent.imag) and exponent.real == 1
