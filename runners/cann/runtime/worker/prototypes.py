"""The C functions that opgold calls, other than operators. Without these, ctypes would cut pointers to 32 bits."""

from collections.abc import Callable
from ctypes import (
    CDLL,
    POINTER,
    c_bool,
    c_char_p,
    c_float,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from functools import cache
from typing import Any

Prototype = tuple[Any, ...]  # the result's type, then those of the parameters

_STATUS, _ENUM, _HANDLE, _LENGTHS = c_int32, c_int, c_void_p, POINTER(c_int64)

RUNTIME: dict[str, Prototype] = {
    "aclInit": (_STATUS, c_char_p),
    "aclFinalize": (_STATUS,),
    "aclGetRecentErrMsg": (c_char_p,),
    "aclrtGetSocName": (c_char_p,),
    "aclrtGetVersion": (_STATUS, POINTER(c_int32), POINTER(c_int32), POINTER(c_int32)),
    "aclrtGetDeviceCount": (_STATUS, POINTER(c_uint32)),
    "aclrtGetDeviceInfo": (_STATUS, c_uint32, _ENUM, POINTER(c_int64)),
    "aclrtSetDevice": (_STATUS, c_int32),
    "aclrtResetDevice": (_STATUS, c_int32),
    "aclrtSetSysParamOpt": (_STATUS, _ENUM, c_int64),
    "aclrtCtxSetSysParamOpt": (_STATUS, _ENUM, c_int64),
    "aclrtSetOpExecuteTimeOut": (_STATUS, c_uint32),
    "aclrtSetDeviceSatMode": (_STATUS, _ENUM),
    "aclrtCreateStream": (_STATUS, POINTER(_HANDLE)),
    "aclrtDestroyStream": (_STATUS, _HANDLE),
    "aclrtSynchronizeStream": (_STATUS, _HANDLE),
    "aclrtMalloc": (_STATUS, POINTER(c_void_p), c_size_t, _ENUM),
    "aclrtFree": (_STATUS, c_void_p),
    "aclrtMemcpy": (_STATUS, c_void_p, c_size_t, c_void_p, c_size_t, _ENUM),
    "aclrtMemcpyAsync": (_STATUS, c_void_p, c_size_t, c_void_p, c_size_t, _ENUM, _HANDLE),
    "aclrtMemset": (_STATUS, c_void_p, c_size_t, c_int32, c_size_t),
    "aclrtCreateEvent": (_STATUS, POINTER(_HANDLE)),
    "aclrtRecordEvent": (_STATUS, _HANDLE, _HANDLE),
    "aclrtEventElapsedTime": (_STATUS, POINTER(c_float), _HANDLE, _HANDLE),
    "aclrtDestroyEvent": (_STATUS, _HANDLE),
}

DESCRIPTORS: dict[str, Prototype] = {
    "aclCreateTensor": (_HANDLE, _LENGTHS, c_uint64, _ENUM, _LENGTHS, c_int64, _ENUM, _LENGTHS, c_uint64, c_void_p),
    "aclCreateScalar": (_HANDLE, c_void_p, _ENUM),
    "aclCreateIntArray": (_HANDLE, _LENGTHS, c_uint64),
    "aclCreateFloatArray": (_HANDLE, POINTER(c_float), c_uint64),
    "aclCreateBoolArray": (_HANDLE, POINTER(c_bool), c_uint64),
    "aclCreateTensorList": (_HANDLE, POINTER(_HANDLE), c_uint64),
    "aclCreateScalarList": (_HANDLE, POINTER(_HANDLE), c_uint64),
    **{
        f"aclDestroy{kind}": (_STATUS, _HANDLE)
        for kind in ("Tensor", "Scalar", "IntArray", "FloatArray", "BoolArray", "TensorList", "ScalarList")
    },
    "aclSetAclOpExecutorRepeatable": (_STATUS, _HANDLE),
    "aclDestroyAclOpExecutor": (_STATUS, _HANDLE),
    "aclGetViewShape": (_STATUS, _HANDLE, POINTER(_LENGTHS), POINTER(c_uint64)),
    "_ZdaPv": (None, c_void_p),  # C++ delete[], the only way to free what aclGetViewShape returns
}

SIMULATOR: dict[str, Prototype] = {
    "opgoldSimPlant": (None, c_char_p),
    "opgoldSimAudit": (c_char_p,),
    "opgoldSimClock": (None, c_bool),
}
SERVES_ONLY = "ServesOnly"  # after a simulated function's name: the one operator, of several, that it has in C

PHASE_1_TAIL = (POINTER(c_uint64), POINTER(_HANDLE))
PHASE_2: Prototype = (_STATUS, c_void_p, c_uint64, _HANDLE, _HANDLE)


@cache
def typed(library: CDLL, name: str, prototype: Prototype) -> Callable[..., Any]:
    function = library[name]
    function.restype, *parameters = prototype
    function.argtypes = parameters
    return function
