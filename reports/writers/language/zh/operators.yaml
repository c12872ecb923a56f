# What bundled operators say of themselves. A limit that is missing here stays in English.

"PadV2 has no aclnn function, so its own tiling and shape inference are not reached; this one shares its kernel code on ascend950":
  "PadV2 没有 aclnn 接口，因此未覆盖它自身的 Tiling 和形状推导；在 ascend950 上，该接口与它共用核函数代码"

# The limits of APIs
"each tensor has its channels first": "每个张量的通道维都在前"
"in {form} the tensors are not {format}": "{form} 时张量不是 {format} 格式"
"indices are int64": "索引为 int64"
"on H and W, a stride is 63 or less, and a pad or a dilation is 255 or less; on D, each is 1000000 or less":
  "H 和 W 方向的 stride 不超过 63，pad 和 dilation 不超过 255；D 方向均不超过 1000000"
"self is not bfloat16; the API accepts bfloat16, but these SoCs have no kernel for it":
  "self 不是 bfloat16（接口接受该类型，但这些 SoC 没有对应的核函数）"
"self is not int16; the API accepts int16, but ascend950 has no kernel for it":
  "self 不是 int16（接口接受该类型，但 ascend950 没有对应的核函数）"
"the SoC has kernels for the dtypes: for bfloat16 from Atlas A2 on, and for 8-bit floats on ascend950":
  "该 SoC 有对应数据类型的核函数：bfloat16 需要 Atlas A2 及以上，8 位浮点需要 ascend950"
"the dtype of self has a common dtype with the 64-bit type in which value is passed":
  "self 的数据类型能与传递 value 所用的 64 位类型做类型推导"
"the kernel's H and W are 511 or less, and H * W times the number of elements in 32 bytes is 65535 or less":
  "卷积核的 H 和 W 不超过 511，且二者之积乘以 32 字节所含的元素数不超过 65535"
"there is no beta, which only the kernel and aclnnAddRmsNormQuantV2 take":
  "不传 beta（只有核函数和 aclnnAddRmsNormQuantV2 支持该参数）"
"there is no group_index, which only the kernel and aclnnDynamicQuantV2 take":
  "不传 group_index（只有核函数和 aclnnDynamicQuantV2 支持该参数）"
"y is not empty if any pad is positive": "只要有一个 pad 为正，y 就不为空"

# Upstream's known defects
"An aclnn function that is generated from an operator's definition writes each output as if it were contiguous.":
  "由算子定义自动生成的 aclnn 接口把每个输出都当作连续张量写入。"
"If the lower limit is an integer, aclnnHardtanh casts the upper limit to int64, which overflows on x86_64.":
  "下限为整数时，aclnnHardtanh 把上限转换为 int64，在 x86_64 上会溢出。"
"For a negative index, aclnnIndexFillTensor reads the length of an axis that does not exist in a tensor of rank 0.":
  "索引为负时，aclnnIndexFillTensor 会读取 0 维张量并不存在的轴的长度。"
"For empty tensors, aclnnConvolutionBackward checks the shapes as if four pads were two.":
  "对于空张量，aclnnConvolutionBackward 校验形状时把 4 个 pad 当作 2 个。"
"In 3d, aclnnConvolutionBackward compares outputPadding with stride before it checks the length of stride.":
  "3d 场景下，aclnnConvolutionBackward 在校验 stride 的长度之前就比较 outputPadding 与 stride。"
"On ascend950 too, aclnnAddV3 and aclnnAddRelu give the alpha of an int32 sum to the kernel Axpy as a float32.":
  "在 ascend950 上，aclnnAddV3 和 aclnnAddRelu 同样把 int32 求和的 alpha 以 float32 传给 Axpy 核函数。"
"On ascend950, aclnnScatterReduce gives max, min and mean to the AI CPU, which treats them as plain writes.":
  "在 ascend950 上，aclnnScatterReduce 把 max、min 和 mean 交给 AI CPU，而后者将其当作普通写入。"
"The AI CPU rounds int64 in integer arithmetic, which truncates a quotient and lets a product overflow.":
  "AI CPU 用整数运算对 int64 做舍入，导致商被截断、乘积溢出。"
"The kernel ThresholdGradV2D converts the gradient of int32 to float32 internally.":
  "ThresholdGradV2D 核函数经由 float32 计算 int32 的梯度。"
"The kernel of ascend950 multiplies without atomics, and so loses factors if several go to the same element.":
  "ascend950 的核函数做乘法时未使用原子操作，落到同一元素上的因子会丢失。"
"The kernels of ascend950 ignore includeSelf of aclnnScatterReduce.":
  "ascend950 的核函数忽略 aclnnScatterReduce 的 includeSelf。"
"When aclnnConvolutionBackward rejects a mixture of dtypes, its messages print numbers as strings.":
  "aclnnConvolutionBackward 拒绝混合数据类型时，报错信息把数字当作字符串打印。"
"The range check of aclnnIndexFill and aclnnIndexFillTensor negates dim, which overflows for the smallest int64.":
  "aclnnIndexFill 和 aclnnIndexFillTensor 校验范围时对 dim 取负，遇到 int64 最小值会溢出。"
"The tiling of CrossEntropyLoss reserves 12 bytes of the unified buffer for each row of a core, without a limit.":
  "CrossEntropyLoss 的 Tiling 为每个核的每一行预留 12 字节 UB，且没有上限。"
"The tiling of SoftplusV2 treats a beta within 2^-23 of 0 as +0.":
  "SoftplusV2 的 Tiling 把与 0 相差不超过 2^-23 的 beta 当作 +0。"
"With K = 0, aclnnAddmmWeightNz does not cast beta * self to out, and reports success although its copy fails.":
  "K = 0 时，aclnnAddmmWeightNz 不把 beta * self 转换为 out 的类型，并把拷贝失败当作成功。"
"With an empty index, aclnnIndexCopy returns before it copies self to out.":
  "index 为空时，aclnnIndexCopy 未把 self 拷贝到 out 就返回。"
"With an empty source, aclnnIndexAdd and aclnnIndexAddV2 return before they copy self to out.":
  "source 为空时，aclnnIndexAdd 和 aclnnIndexAddV2 未把 self 拷贝到 out 就返回。"
"With an expanded index, the out-of-place scatter functions give self to ScatterAdd, which works in place.":
  "index 为 expand 视图时，非原地的 scatter 接口把 self 传给原地计算的 ScatterAdd。"
"With an expanded index, the out-of-place scatter functions give self to ScatterUpdate, which works in place.":
  "index 为 expand 视图时，非原地的 scatter 接口把 self 传给原地计算的 ScatterUpdate。"
"With an expanded index, the out-of-place scatter functions give self to a kernel that works in place.":
  "index 为 expand 视图时，非原地的 scatter 接口把 self 传给原地计算的核函数。"
"With groups, aclnnConvolutionBackward converts a float32 gradWeight to float16 internally, where bfloat16 data can overflow.":
  "分组卷积时，aclnnConvolutionBackward 经由 float16 计算 float32 的 gradWeight，bfloat16 数据会溢出。"
"aclnnAdd, aclnnSub and related functions treat an alpha of NaN as 1, because NaN is neither above nor below 1.":
  "alpha 为 NaN 时既不大于也不小于 1，因此被 aclnnAdd、aclnnSub 及同类接口当作 1。"
"aclnnCat reads the shape of each member of its list before it checks for a null member.":
  "aclnnCat 在校验空指针之前就读取列表中各张量的形状。"
"aclnnDivMod converts float64 to float32 internally, unless it rounds down.":
  "除向下取整模式外，aclnnDivMod 经由 float32 计算 float64。"
"aclnnDivMod converts int32 to float32 internally when it rounds towards zero.":
  "向零取整时，aclnnDivMod 经由 float32 计算 int32。"
"aclnnDivMod converts integers to float32 internally when it rounds towards zero.": "向零取整时，aclnnDivMod 经由 float32 计算整数。"
"aclnnDropoutGenMask writes to the start of the storage of out, whatever its strides and its offset.":
  "aclnnDropoutGenMask 忽略 out 的步长和偏移，总是从其存储的起点写入。"
"aclnnDropoutV3 lets its kernel write directly to maskOut, as if maskOut were contiguous.":
  "aclnnDropoutV3 让核函数直接写 maskOut，把它当作连续张量。"
"aclnnFusedInferAttentionScore reads the dtype of the first key before it checks for a null key.":
  "aclnnFusedInferAttentionScore 在校验空指针之前就读取第一个 key 的数据类型。"
"aclnnIndexAdd adds into self, which its header declares const, and then copies self to out.":
  "aclnnIndexAdd 先累加到头文件声明为 const 的 self，再把 self 拷贝到 out。"
"aclnnIndexAddV2 adds into self, which its header declares const, and then copies self to out.":
  "aclnnIndexAddV2 先累加到头文件声明为 const 的 self，再把 self 拷贝到 out。"
"aclnnIndexFillTensor converts its value to float32 internally.": "aclnnIndexFillTensor 经由 float32 传递 value。"
"aclnnInplaceRandom converts a uniform float32 to the dtype of self, instead of rounding it down.":
  "aclnnInplaceRandom 把均匀分布的 float32 直接转换为 self 的类型，而没有向下取整。"
"aclnnMaximum and aclnnMinimum cast integers to a narrower out before they compare them.":
  "aclnnMaximum 和 aclnnMinimum 在比较之前就把整数转换为位宽更小的 out 类型。"
"aclnnMseLossOut returns early for empty inputs, although a mean or a sum over no rows has elements.":
  "输入为空时 aclnnMseLossOut 直接返回，但对零行求均值或求和的输出并不为空。"
"aclnnSplitTensor reads the dtype of each member of out, and does not check for a null member.":
  "aclnnSplitTensor 读取 out 中各张量的数据类型，但不校验空指针。"
"aclnnThresholdBackward treats a threshold within 2^-23 of 0 as 0.":
  "aclnnThresholdBackward 把与 0 相差不超过 2^-23 的 threshold 当作 0。"
"For a probability of 0 or 1, aclnnDropoutV3 and the aclnnDropoutGenMask functions ignore the view of the mask.":
  "概率为 0 或 1 时，aclnnDropoutV3 和 aclnnDropoutGenMask 系列接口忽略 mask 的视图信息。"
"For a wide image, aclnnConvolution gives a transposed 2d call the 3d formats that only a plain convolution can use.":
  "图像很宽时，aclnnConvolution 给 2d 转置卷积使用了只适用于普通卷积的 3d 格式。"
"For empty tensors, aclnnConvolutionBackward creates its zeros in the dtype of weight, and does not cast them.":
  "对于空张量，aclnnConvolutionBackward 按 weight 的数据类型生成全零结果，且不做类型转换。"
"For empty tensors, aclnnConvolutionBackward treats four pads as two, and so does not detect a kernel that does not fit.":
  "对于空张量，aclnnConvolutionBackward 把 4 个 pad 当作 2 个，因此漏检了尺寸过大的卷积核。"
"PromoteType has no entries for 8-bit and 4-bit floats, so it returns float32 and the dtype check passes.":
  "PromoteType 没有 8 位和 4 位浮点的表项，因此返回 float32，使数据类型校验得以通过。"
"The dropout functions accept a probability of NaN, because NaN is neither below 0 nor above 1.":
  "概率为 NaN 时既不小于 0 也不大于 1，因此被 dropout 系列接口接受。"
"The max pool functions cannot give a format such as NCHW to a result without a batch axis, although the documents allow that call.":
  "文档允许没有 batch 轴，但此时最大池化接口无法把结果设为 NCHW 等格式。"
"With an empty gradOutput, the backward functions of the pad operators return before they write gradInput.":
  "gradOutput 为空时，各 pad 反向接口未写 gradInput 就返回。"
"aclnnConvolution turns a long row of a transposed call into a column, and does not check that this succeeded.":
  "aclnnConvolution 把转置卷积中很长的行转为列，但不检查转换是否成功。"
"aclnnDropout writes to the start of the storage of maskOut, whatever its strides and its offset.":
  "aclnnDropout 忽略 maskOut 的步长和偏移，总是从其存储的起点写入。"
"aclnnResize reads the scales of the height and the width before it checks the length of scales.":
  "aclnnResize 在校验 scales 的长度之前就读取高和宽的缩放系数。"
"aclnnSub and aclnnRsub negate an integer alpha in int64, and ops-math is built to abort when that overflows.":
  "aclnnSub 和 aclnnRsub 以 int64 对整数 alpha 取负，而 ops-math 的编译选项使进程在溢出时中止。"
"aclnnUpsampleNearest3d reads three values of outputSize before it checks its length.":
  "aclnnUpsampleNearest3d 在校验 outputSize 的长度之前就读取其中的 3 个值。"
"Before A2, aclnnUpsampleBilinear2dBackwardV2 has no branch for an image that keeps its size, and writes nothing.":
  "在 A2 之前的芯片上，aclnnUpsampleBilinear2dBackwardV2 没有处理图像尺寸不变的分支，不写任何输出。"
"Before ascend950, PromoteType also makes aclnnEqTensor and aclnnGeScalar accept 8-bit and 4-bit floats.":
  "在 ascend950 之前的芯片上，PromoteType 还会让 8 位和 4 位浮点通过 aclnnEqTensor 和 aclnnGeScalar 的校验。"
"For a small NHWC image with a scale, aclnnUpsampleNearest2dBackward reads inputSize as if it were NCHW.":
  "对于指定了 scale 的小尺寸 NHWC 图像，aclnnUpsampleNearest2dBackward 按 NCHW 读取 inputSize。"
"On ascend950, aclnnRsub and aclnnRsubs treat an alpha of NaN as 1, because NaN is neither above nor below 1.":
  "在 ascend950 上，alpha 为 NaN 时既不大于也不小于 1，因此被 aclnnRsub 和 aclnnRsubs 当作 1。"
"On some paths, aclnnGridSampler3D passes an NDHWC input to a kernel that reads it as NCDHW.":
  "在部分分支中，aclnnGridSampler3D 把 NDHWC 输入传给按 NCDHW 读取的核函数。"
"The shape inference of ChunkCat adds numChunks to the length of the first axis, and aborts when that overflows.":
  "ChunkCat 的形状推导把 numChunks 与首轴长度相加，溢出时进程中止。"
"aclnnConvolution computes long frames in 1d as a matrix product. That path ignores the bias, and treats the batch as one signal.":
  "aclnnConvolution 把 1d 长帧卷积转为矩阵乘时丢弃了 bias，并把各 batch 连在一起。"
"ViewCopy, which writes a non-contiguous output, has no kernel for some dtypes that the functions support.":
  "用于写非连续输出的 ViewCopy 缺少部分数据类型的核函数，而接口支持这些类型。"
"With K = 0, a batched product creates zeros with the batch size of self only, and then cannot copy them to out.":
  "K = 0 时，批量矩阵乘只按 self 确定全零结果的 batch，导致无法拷贝到 out。"
"With K = 0, aclnnBatchMatMulWeightNz creates its zeros in the dtype of self, and then cannot copy them to out.":
  "K = 0 时，aclnnBatchMatMulWeightNz 按 self 的数据类型生成全零结果，导致无法拷贝到 out。"
"aclnnAdd, aclnnAdds and aclnnAddRelu give the alpha of an int32 sum to the kernel Axpy as a float32.":
  "aclnnAdd、aclnnAdds 和 aclnnAddRelu 把 int32 求和的 alpha 以 float32 传给 Axpy 核函数。"
"aclnnAdd, aclnnSub and related functions round alpha to float32 to check whether it is 1, also for a sum in float64.":
  "即使按 float64 求和，aclnnAdd、aclnnSub 及同类接口也先把 alpha 舍入为 float32 再判断它是否为 1。"
"aclnnAddbmm makes an empty result in the dtype of self, and then cannot copy it to out.":
  "aclnnAddbmm 按 self 的数据类型生成空结果，导致无法拷贝到 out。"
"aclnnAminmaxDim reads an uninitialized length for a tensor of rank 0, and rejects the call if that length is 0.":
  "对于 0 维张量，aclnnAminmaxDim 读取未初始化的长度，该值为 0 时拒绝调用。"
"aclnnAvgPool2dBackward treats one window of the plane's size as a global pool, even if padding shifts the window.":
  "只有一个窗口且与平面等大时，即使窗口因 padding 而偏移，aclnnAvgPool2dBackward 也将其当作全局池化。"
"aclnnBaddbmm accepts a self of rank 0, except where it calls GemmV3, whose shape inference rejects that rank.":
  "aclnnBaddbmm 接受 0 维的 self，但走 GemmV3 分支时会被其形状推导拒绝。"
"aclnnFusedMatmul allows empty operands, but reshapes its result before it returns early, and the reshape fails for an empty result.":
  "aclnnFusedMatmul 允许空张量，但在提前返回之前对结果做 reshape，结果为空时会失败。"
"aclnnFusedQuantMatmulWeightNz expects blocks of 64 int32 in a packed weight, but the blocks have 64 int4.":
  "aclnnFusedQuantMatmulWeightNz 要求打包权重的每个分块有 64 个 int32，而实际是 64 个 int4。"
"aclnnIndexAdd allows a dim of -1 at rank 0, and then reads the length of the axis -1 of source.":
  "aclnnIndexAdd 允许 0 维张量的 dim 为 -1，随后却读取 source 第 -1 轴的长度。"
"aclnnKthvalue passes a bfloat16 axis of one element to Sort, which rejects it. The document of aclnnKthvalue has no such limit.":
  "aclnnKthvalue 把只有一个元素的 bfloat16 轴交给 Sort，被后者拒绝，而文档中没有此限制。"
"aclnnLinalgVectorNorm does not check for 8-bit and 4-bit floats, and on Atlas A2 and A3 ignores the failed cast.":
  "aclnnLinalgVectorNorm 不校验 8 位和 4 位浮点，且在 Atlas A2 和 A3 上忽略类型转换的失败。"
"aclnnLtScalar reports a null input as an internal error, but its document says 161001.":
  "输入为空指针时 aclnnLtScalar 返回内部错误，而文档规定返回 161001。"
"aclnnMatmulWeightNz allows any float for out, but does not cast its result, and then cannot copy it to out.":
  "aclnnMatmulWeightNz 允许 out 为任意浮点类型，但不转换结果的类型，导致无法拷贝到 out。"
"aclnnQuantBatchMatmulInplaceAdd infers transposes from the strides of empty tensors, and then rejects the call.":
  "aclnnQuantBatchMatmulInplaceAdd 根据空张量的步长推断是否转置，进而拒绝调用。"
"aclnnRsub and aclnnRsubs truncate an integer alpha to 32 bits to check whether it is 1.":
  "aclnnRsub 和 aclnnRsubs 把整数 alpha 截断为 32 位后再判断它是否为 1。"
"aclnnRsubs checks alpha against the real dtype of self, although a complex scalar makes the result complex.":
  "标量为复数时结果也是复数，但 aclnnRsubs 仍按 self 的实数类型校验 alpha。"
"With a complex scalar, aclnnRsubs computes in the real dtype of self, and so treats that scalar as 0.":
  "标量为复数时，aclnnRsubs 仍按 self 的实数类型计算，把该标量当作 0。"
"aclnnScatterNdUpdate copies its result to its own contiguous copy of varRef, which ViewCopy rejects.":
  "aclnnScatterNdUpdate 把结果拷贝到它自己生成的 varRef 连续副本，被 ViewCopy 拒绝。"
"aclnnSlice adds step to the length of the slice, and aborts when that overflows.":
  "aclnnSlice 把 step 与切片长度相加，溢出时进程中止。"
"aclnnSliceV2 adds each step to the length of its slice, and aborts when that overflows.":
  "aclnnSliceV2 把各 step 与对应的切片长度相加，溢出时进程中止。"
"aclnnSplitTensor adds splitSections to the length of the axis, and aborts when that overflows.":
  "aclnnSplitTensor 把 splitSections 与轴长度相加，溢出时进程中止。"
"aclnnStack reads the dtype of each member of its list, and does not check for a null member.":
  "aclnnStack 读取列表中各张量的数据类型，但不校验空指针。"
"aclnnUpsampleLinear1dBackward checks the dtype only if the length does not change.":
  "aclnnUpsampleLinear1dBackward 只在长度不变时才校验数据类型。"
"aclnnAddRmsNorm asks whether x1 and gamma are empty before it checks for null pointers.":
  "aclnnAddRmsNorm 在校验空指针之前就判断 x1 和 gamma 是否为空张量。"
"aclnnAddRmsNormDynamicQuantV2 copies a result to the output of a quantiser that does not run, and the copy fails.":
  "aclnnAddRmsNormDynamicQuantV2 向未启用的那一路量化的输出拷贝结果，导致拷贝失败。"
"aclnnAddRmsNormDynamicQuantV2 packs an int4 result into int32 even if the output is int4, and cannot copy it.":
  "即使输出是 int4，aclnnAddRmsNormDynamicQuantV2 也把 int4 结果打包成 int32，导致无法拷贝。"
"aclnnAddRmsNormQuantV2 reads x1, x2, gamma and y2, and returns if one is empty, before it checks for nulls.":
  "aclnnAddRmsNormQuantV2 在校验空指针之前就读取 x1、x2、gamma 和 y2，并在其中之一为空张量时直接返回。"
"On ascend950, aclnnAddmm gives a self that it should broadcast to GemmV3, whose shape inference rejects it.":
  "在 ascend950 上，aclnnAddmm 把本应先广播的 self 直接传给 GemmV3，被其形状推导拒绝。"
"On ascend950, aclnnAvgPool2dBackward compares the kernel's width with a second pad, even if there is only one.":
  "在 ascend950 上，即使只给了一个 padding 值，aclnnAvgPool2dBackward 也用第二个值与池化窗口的宽度比较。"
"aclnnChunkCat reads the size of its list before it checks for a null list.":
  "aclnnChunkCat 在校验列表是否为空指针之前就读取列表长度。"
"In 1d, aclnnConvolution requires the format NCL of only one of weight and y, because its helper All calls Any.":
  "一维卷积时，aclnnConvolution 只要求 weight 和 y 之一为 NCL 格式，原因是其辅助函数 All 调用了 Any。"
"In 1d, aclnnConvolutionBackward adds an axis for a dilation of 45 with groups, and then removes the wrong axis.":
  "一维卷积时，对于 dilation 为 45 的分组卷积，aclnnConvolutionBackward 先增加一个轴，之后却删错了轴。"
"In 3d, aclnnConvolutionBackward chooses the format of gradInput for float32, but the kernel for float16.":
  "三维卷积时，aclnnConvolutionBackward 按 float32 选择 gradInput 的格式，却按 float16 选择核函数。"
"aclnnDropoutDoMask asks whether self and mask are empty before it checks for null pointers.":
  "aclnnDropoutDoMask 在校验空指针之前就判断 self 和 mask 是否为空张量。"
"aclnnAddbmm and aclnnBaddbmm make an empty result in the dtype of batch1, and then cannot copy it to out.":
  "aclnnAddbmm 和 aclnnBaddbmm 按 batch1 的数据类型生成空结果，导致无法拷贝到 out。"
"aclnnFusedQuantMatmul reads the strides of x1 and x2 before it checks for null pointers.":
  "aclnnFusedQuantMatmul 在校验空指针之前就读取 x1 和 x2 的步长。"
"The aclnnGroupedMatmul functions read the last two strides of x and weight before they check their ranks.":
  "aclnnGroupedMatmul 系列接口在校验维数之前就读取 x 和 weight 最后两维的步长。"
"On a device that is set to be deterministic, aclnnIndexAddV2 calls aclnnIndexAdd and skips its own checks.":
  "设备开启确定性计算时，aclnnIndexAddV2 转而调用 aclnnIndexAdd，跳过了自身的校验。"
"On ascend950, aclnnIndexCopy also writes to self along the other axes, for which it uses the kernel IndexPutV2.":
  "在 ascend950 上，aclnnIndexCopy 沿其他轴计算时使用核函数 IndexPutV2，同样会改写 self。"
"aclnnIndexCopy lets its kernel write to self, and then copies self to out.":
  "aclnnIndexCopy 让核函数直接写入 self，再把 self 拷贝到 out。"
"aclnnMatmulWeightNz allows a float32 out for operands of 16 bits, but computes in their dtype and does not cast.":
  "aclnnMatmulWeightNz 允许 16 位输入搭配 float32 的 out，却按输入的数据类型计算，且不做类型转换。"
"aclnnNLLLoss2d requires that the storage of a scalar output has one element, and so rejects a view.":
  "aclnnNLLLoss2d 要求标量输出的存储只有一个元素，因此会拒绝视图。"
"aclnnInplaceNormalTensor does not check its seed and its offset for null pointers.":
  "aclnnInplaceNormalTensor 不校验 seed 和 offset 是否为空指针。"
"aclnnNpuFormatCast reads the formats of its tensors before it returns the result of its check for null pointers.":
  "aclnnNpuFormatCast 在返回空指针校验结果之前就读取张量的格式。"
"For a float8 weight in FRACTAL_NZ, the quantised product reads the dtype of x1Scale, although that is optional.":
  "权重为 FRACTAL_NZ 格式的 float8 时，量化矩阵乘会读取 x1Scale 的数据类型，而该参数是可选的。"
"The quantised matrix products read the dtypes and the shapes of x1 and x2 before they check for null pointers.":
  "量化矩阵乘接口在校验空指针之前就读取 x1 和 x2 的数据类型和形状。"
"Before ascend950, aclnnRmsNormQuant makes contiguous copies of its inputs, but gives the originals to its kernel.":
  "在 ascend950 之前的芯片上，aclnnRmsNormQuant 虽然把输入转成了连续张量，传给核函数的却仍是原张量。"
"Before ascend950, aclnnRmsNormQuant packs an int4 result into int32 even if y is int4, and cannot copy it to y.":
  "在 ascend950 之前的芯片上，即使 y 是 int4，aclnnRmsNormQuant 也把 int4 结果打包成 int32，导致无法拷贝到 y。"
"aclnnRmsNormQuant reads the rank of gamma before it checks for a null gamma.":
  "aclnnRmsNormQuant 在校验 gamma 是否为空指针之前就读取它的维数。"
"aclnnRmsNormQuant reads the dtype of y before it checks for a null y.":
  "aclnnRmsNormQuant 在校验 y 是否为空指针之前就读取它的数据类型。"
"aclnnRmsNormQuant reshapes a gamma or a beta of rank 2 before it makes that tensor contiguous.":
  "对于二维的 gamma 或 beta，aclnnRmsNormQuant 先改变其形状，之后才转成连续张量。"
"aclnnUpsampleNearest2d reads outputSize without a check for a null pointer.":
  "aclnnUpsampleNearest2d 读取 outputSize 时不校验空指针。"
