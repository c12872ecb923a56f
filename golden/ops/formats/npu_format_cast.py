"""NpuFormatCast: copy a tensor into a blocked format, or out of one."""

from dataclasses import replace

from opgold import declare
from opgold.declare import FLOATS, ND, NZ_FORMATS, UNCHECKED, Shape, Tensor, TensorSpec, dtypes, socs, torch

_NZ, _C0_16, _C0_32 = "FRACTAL_NZ", "FRACTAL_NZ_C0_16", "FRACTAL_NZ_C0_32"
_BYTES, _WORDS, _E2M1 = (dtypes.INT8, dtypes.UINT8), (dtypes.INT32, dtypes.FLOAT32), dtypes.FLOAT4_E2M1
_DTYPES = dict.fromkeys(socs.A2_A3, (*FLOATS, *_BYTES, dtypes.INT32, dtypes.UINT32)) | {
    socs.ASCEND950: (*FLOATS, *_BYTES, dtypes.INT32, dtypes.FLOAT8_E4M3FN, dtypes.HIFLOAT8, *dtypes.FLOAT4S)
}
# Before ascend950: the plain format of each blocked one.
_ORIGINS = {_NZ: ND, "NC1HWC0": "NCHW", "FRACTAL_Z": "NCHW", "NDC1HWC0": "NCDHW", "FRACTAL_Z_3D": "NCDHW"}
_RANKS = {"NCL": 3, "NCHW": 4, "NCDHW": 5}  # which count as ND beside NZ
# On ascend950: the dtypes that it puts into each format, and those that it takes out.
_INTO = {_NZ: set(_DTYPES[socs.ASCEND950]) - {dtypes.INT32}, _C0_16: _WORDS, _C0_32: (dtypes.FLOAT32, _E2M1)}
_OUT_OF = {
    _NZ: (*FLOATS, *_BYTES, dtypes.INT32, dtypes.FLOAT8_E4M3FN, _E2M1),
    _C0_16: (*_BYTES, *_WORDS),
    _C0_32: (*_BYTES, *_WORDS, _E2M1),
    **dict.fromkeys(("FRACTAL_NZ_C0_2", "FRACTAL_NZ_C0_4"), _WORDS),
}


def _plain_and_blocked(src: TensorSpec, dst: TensorSpec) -> tuple[TensorSpec, TensorSpec]:
    return (dst, src) if src.format in declare.PRIVATE_FORMATS else (src, dst)


def _is_examined(src: TensorSpec, dst: TensorSpec, soc: str) -> bool:
    is_listed = (src.format == ND and dst.format == _NZ) or (src.format in _OUT_OF and dst.format == ND)
    return soc == socs.ASCEND950 and is_listed


_IF_EXAMINED = declare.unchecked_if(
    "except on ascend950 from ND to FRACTAL_NZ, or from NZ to ND",
    lambda src, dst, soc: not (src and dst and _is_examined(src, dst, soc)),
)
_OUT_OF_NZ = declare.unchecked_if(
    "except on ascend950 from NZ to ND",
    lambda src, dst, soc: not (dst and _is_examined(src, dst, soc) and dst.format == ND),
)


def _formats_status(src: TensorSpec, dst: TensorSpec, soc: str) -> declare.ErrorStatus:
    """
    On ascend950, 161002 from NZ to ND. From ND to FRACTAL_NZ also 561103, since the API accepts int32, for which it
    has no kernel. Otherwise not checked.
    """
    if not _is_examined(src, dst, soc):
        return UNCHECKED
    return declare.INVALID if dst.format == ND else declare.EARLY_OR_LATE


@declare.rule(
    "the SoC converts this dtype between these formats, of which one is blocked", _formats_status, needs=["dtype"]
)
def formats(src: TensorSpec, dst: TensorSpec, soc: str) -> bool:
    plain, blocked = _plain_and_blocked(src, dst)
    if soc == socs.ASCEND950:
        return plain.format == ND and src.dtype in (_OUT_OF if blocked is src else _INTO).get(str(blocked.format), ())
    return plain.format == _ORIGINS.get(str(blocked.format)) or (blocked.format == _NZ and plain.format in _RANKS)


@declare.rule("the rank is the rank of the plain format, and 2 to 6 for ND", _IF_EXAMINED, needs=[formats])
def rank(src: TensorSpec, dst: TensorSpec) -> bool:
    plain = _plain_and_blocked(src, dst)[0]
    return 2 <= src.rank <= 6 if plain.format == ND else src.rank == _RANKS[str(plain.format)]


@declare.rule(
    "C0 is 32 bytes, or the value that the format fixes; before ascend950 it may be 16 for a dtype of 4 bytes",
    _OUT_OF_NZ,
    needs=[rank],
)
def c0(src: TensorSpec, dst: TensorSpec, soc: str) -> bool:
    blocked = _plain_and_blocked(src, dst)[1]
    usual = replace(blocked, c0=None, storage_shape=None).blocks
    if not (usual and blocked.blocks):  # other rules say why
        return True
    return blocked.blocks.c0 in (usual.c0, *([16] if src.dtype.bits == 32 and soc != socs.ASCEND950 else []))


def _is_contiguous(spec: TensorSpec) -> bool:
    axes = zip(spec.shape, spec.layout.strides, declare.row_major_strides(spec.shape), strict=True)
    return not spec.size or all(length == 1 or stride == usual for length, stride, usual in axes)


def _strides_go_unchecked(src: TensorSpec, dst: TensorSpec, soc: str) -> bool:
    """opbase takes each tensor in a blocked format as contiguous."""
    return soc == socs.ASCEND950 or all(x.format in declare.PRIVATE_FORMATS or _is_contiguous(x) for x in (src, dst))


@declare.rule(
    "src and dst are contiguous", declare.unchecked_if("on ascend950, or for a blocked tensor", _strides_go_unchecked)
)
def contiguous(src: TensorSpec, dst: TensorSpec) -> bool:
    return _is_contiguous(src) and _is_contiguous(dst)


@declare.rule(
    "dst has the dtype of src",
    declare.unchecked_if(
        "for a supported dtype", lambda dst, soc: dst.dtype in (*_DTYPES[soc], *_DTYPES[socs.A2_A3[0]])
    ),
    needs=["dtype"],
)
def dst_dtype(src: TensorSpec, dst: TensorSpec) -> bool:
    return dst.dtype == src.dtype


def as_its_size_function_takes(src: TensorSpec, dst: TensorSpec, soc: str) -> bool:
    """
    Calls for which aclnnNpuFormatCastCalculateSizeAndFormat in aclnn_npu_format_cast.cpp gives no shape on ascend950:
    one row of wide floats, and a fixed C0 above rank 3. The cast itself checks neither.
    """
    if soc != socs.ASCEND950 or src.format != ND or dst.format not in NZ_FORMATS or src.rank < 2:
        return True
    return src.rank <= 3 if dst.format != _NZ else not (src.dtype in FLOATS and src.shape[-2] == 1)


def starts_its_storage(src: TensorSpec, dst: TensorSpec) -> bool:
    """A tensor with an offset, whose storage shape aclnn_npu_format_cast.cpp replaces with the shape of the view."""
    return not (src.offset or dst.offset)


def _infer(src: TensorSpec) -> TensorSpec:
    label = _ORIGINS.get(str(src.format), ND) if src.format in declare.PRIVATE_FORMATS else _NZ
    return TensorSpec(src.dtype, src.shape, format=label)


def _write(src: TensorSpec, dst: TensorSpec) -> declare.Arguments:
    return {"src_format": src.format, "dst_format": dst.format}


_NODE = declare.Node("dst", declare.on_950(*_DTYPES[socs.ASCEND950]), in_tables=False)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnNpuFormatCast(aclTensor *srcTensor, aclTensor *dstTensor)", {"srcTensor": "src", "dstTensor": "dst"}
    ),
    graph=declare.Kernel("trans_data", {"src": "src"}, write=_write, node=_NODE),
    inputs={"src": declare.tensor(dtypes=_DTYPES, copied=True, padding="free")},
    outputs={"dst": declare.tensor(_infer, wrong_shape=UNCHECKED, format=_NZ, padding="zero")},
    rules=[formats, rank, c0, contiguous, dst_dtype, declare.not_empty("src", _OUT_OF_NZ)],
    null_status=declare.INNER_ERROR,
    well_defined=[as_its_size_function_takes, starts_its_storage],
    notes=(
        "`dst` is FRACTAL_NZ, or plain if `src` is blocked, unless a case gives its format. Its padding must be zero.",
        "The values are only copied, so a run on `cpu` tests nothing here. A device, and `sim`, test the layouts.",
        "These plain formats are not covered: NHWC, NDHWC, HWCN and DHWCN, which A2 and A3 accept, and on ascend950 "
        "any plain format except ND. A case with such a format counts as invalid, and expects no status.",
        "Before ascend950, the code returns success for a pair of formats that it does not support, but creates no "
        "executor. On ascend950 the code ignores the result of its check for views.",
        "Upstream's golden.py for TransData reads C0 from the original shape of its output, but upstream's own rows "
        "give the storage shape there. With the right C0, that golden agrees with this operator. It does not support "
        "the formats that fix C0.",
    ),
)
def npu_format_cast(src: Tensor) -> declare.Array:
    return src.data


@npu_format_cast.in_torch
def _in_torch(src: "torch.Tensor") -> "torch.Tensor":
    return src.clone()


@npu_format_cast.factors
def _factors(
    dtype: declare.DType, shape: Shape, blocked: declare.FormatName = _NZ, unpack: declare.Flag = False
) -> declare.Arguments:
    """With `unpack`, src has the format `blocked`, and otherwise dst has that format."""
    if unpack:
        return {"src": TensorSpec(dtype, shape, format=blocked)}
    return {"src": TensorSpec(dtype, shape, format=_ORIGINS.get(blocked, ND)), "dst": {"format": blocked}}


@declare.rule("neither tensor is NC1HWC0 or FRACTAL_Z")
def no_blocked_2d_image(src: TensorSpec, dst: TensorSpec) -> bool:
    return not {src.format, dst.format} & {"NC1HWC0", "FRACTAL_Z"}


@declare.rule("src is not blocked", declare.EARLY_OR_LATE)
def src_is_plain(src: TensorSpec) -> bool:
    return src.format not in declare.PRIVATE_FORMATS


HISTORY = [
    declare.dropped_limit("9.1.0", no_blocked_2d_image, socs=socs.A2_A3),
    declare.dropped_check("9.1.0", src_is_plain, socs=socs.ASCEND950),
    declare.rewritten_checks("9.1.0"),
]
