# What the simulated GE can plant. These shipped in real operators:
any_indices_shape: ArgMaxGrad takes indices of any shape with the right count
no_axis_limit: ArgMaxGrad takes an axis of 2^31 elements
complex_pad_refused: PadV2 refuses complex dtypes
pad_constant_required: PadV2 refuses a call without its constant
# Any operator can have these:
wrong_inferred_shape: the first output has one more axis, of length 1
wrong_inferred_dtype: the first output has another dtype
shape_not_inferred: the first output keeps the shape that GE was told
dtype_not_inferred: the first output keeps the dtype that GE was told
wrong_when_static: one element is wrong if the graph has static shapes
wrong_when_dynamic: one element is wrong if the graph has dynamic shapes
long_float16_rows: in float16, the last 8 elements of each row of more than 255 are zero
short_output: the first output has half of its bytes
nondeterministic: every other run changes the last bit of one element
operator_missing: the proto is not installed
kernel_missing: no engine has the operator
everything_refused: every graph fails, with no word of the cause
no_memory: the device has no memory left
device_error: the kernel raises a device exception
device_lost: this graph and all later ones of the process fail, with no word of the cause
crash: RunGraph segfaults
hang: the kernel never ends
