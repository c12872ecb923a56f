# What bundled operators say of themselves. A text that is missing here stays in English.

"PadV2 has no aclnn function, so its own tiling and shape inference are not reached; this one shares its kernel code on ascend950":
  "PadV2 没有 aclnn 接口，因此未覆盖它自身的 Tiling 和形状推导；在 ascend950 上，该接口与它共用核函数代码"

# The limits of APIs
"each tensor has its channels first": "每个张量的通道维都在前"
"in 2d the tensors are not NHWC": "2d 时张量不是 NHWC 格式"
"in 3d the tensors are not NDHWC": "3d 时张量不是 NDHWC 格式"
"indices are int64": "索引为 int64"
"on H and W, a stride is 63 or less, and a pad or a dilation 255; on D, each is 1000000 or less":
  "H 和 W 方向的 stride 不超过 63，pad 和 dilation 不超过 255；D 方向均不超过 1000000"
"self is not bfloat16, which the API takes and these SoCs have no kernel for":
  "self 不是 bfloat16（接口接受该类型，但这些 SoC 没有对应的核函数）"
"self is not int16, which the API takes and no kernel of ascend950 has":
  "self 不是 int16（接口接受该类型，但 ascend950 没有对应的核函数）"
"the SoC has kernels for the dtypes: for bfloat16 from Atlas A2 on, and for 8-bit floats on ascend950":
  "该 SoC 有对应数据类型的核函数：bfloat16 需要 Atlas A2 及以上，8 位浮点需要 ascend950"
"the dtype of self has a common one with the 64 bits in which value is passed":
  "self 的数据类型能与传递 value 所用的 64 位类型做类型推导"
"the kernel's H and W are 511 or less, and their product times the elements of 32 bytes 65535":
  "卷积核的 H 和 W 不超过 511，且二者之积乘以 32 字节所含的元素数不超过 65535"
"there is no beta, which only the kernel and aclnnAddRmsNormQuantV2 take":
  "不传 beta（只有核函数和 aclnnAddRmsNormQuantV2 支持该参数）"
"there is no group_index, which only the kernel and aclnnDynamicQuantV2 take":
  "不传 group_index（只有核函数和 aclnnDynamicQuantV2 支持该参数）"
"y is not empty if any pad is positive": "只要有一个 pad 为正，y 就不为空"
