# Defects that were found by reading upstream's source as of August 2026. No device has confirmed them.
# Give this file to --known-failures, or copy its entries into yours. The cases are in the nightly tier, and
# generated ones with the same trigger fail too.
- case: [div/int64_past_2_24, div/float64_past_2_24]
  backend: aclnn
  soc: &older [ascend310b, ascend310p, ascend910, ascend910b, ascend910_93]
  fails_as: mismatch
  reason: "ops-math, aclnn_div.cpp: CompatibleInferDivModeDtype takes the operands through float32"
- case: div/int32_past_2_24
  backend: aclnn
  soc: [ascend310b, ascend310p, ascend910]
  fails_as: mismatch
  reason: "ops-math, aclnn_div.cpp: int32 goes through float32; 9d5856def mended only ascend910b and ascend910_93"
- case: add/alpha_past_2_24
  backend: aclnn
  soc: *older
  fails_as: mismatch
  reason: "ops-math, aclnn_add.cpp: Axpy gets the alpha of int32 as a float"
- case: add/alpha_nan
  backend: aclnn
  soc: all
  fails_as: mismatch
  reason: "ops-math, aclnn_add.cpp: IsEqualToOne holds for NaN"
- case: rsubs/other-complex
  backend: aclnn
  soc: *older
  fails_as: mismatch
  reason: "ops-math, aclnn_rsub.cpp: PromoteTypeScalar keeps a real dtype beside a complex scalar"
- case: pow_tensor_scalar/real_part_one
  backend: aclnn
  soc: *older
  fails_as: mismatch
  reason: "ops-math, aclnn_pow.cpp: canNoUseOp looks only at the real part of the exponent"
- case: [maximum/narrow_out, minimum/narrow_out]
  backend: aclnn
  soc: ascend950
  fails_as: mismatch
  reason: "ops-math, aclnn_maximum.cpp and aclnn_minimum.cpp: GetComputeType casts the inputs to a narrower out"
- case: threshold_backward/tiny_threshold
  backend: aclnn
  soc: all
  fails_as: mismatch
  reason: "ops-nn, aclnn_threshold_backward.cpp: IsFloatEqual takes a threshold within 2^-23 of 0 for 0"
- case: threshold_backward/int32_past_2_24
  backend: aclnn
  soc: ascend950
  fails_as: mismatch
  reason: "ops-nn, threshold_grad_v2_d_dag.h: the gradient of int32 goes through float32"
- case: softplus/tiny_beta
  backend: aclnn
  soc: ascend950
  fails_as: mismatch
  reason: "ops-nn, softplus_v2_tiling.cpp: SafeInvBeta takes a beta within 2^-23 of 0 for +0"
- case: index_add/empty_source
  backend: aclnn
  soc: all
  fails_as: unwritten
  reason: "ops-nn, aclnn_index_add.cpp: with an empty source, it returns before it copies self to out"
- case: index_copy/empty_index
  backend: aclnn
  soc: all
  fails_as: unwritten
  reason: "ops-nn, aclnn_index_copy.cpp: with an empty index, it returns before it copies self to out"
- case: [index_fill/list_past_2_24, index_fill/list_at_rank_0]
  backend: aclnn
  soc: *older
  reason: "ops-nn, aclnn_index_fill_tensor.cpp: value goes through float32, and an axis is read at rank 0"
- case: scatter/racing_factors
  backend: aclnn
  soc: ascend950
  fails_as: [mismatch, nondeterministic]
  reason: "ops-nn, arch35/scatter_elements.h: REDU_MUL multiplies without atomics"
- case: [reflection_pad_grad/cropped_to_nothing, replication_pad_grad/cropped_to_nothing]
  backend: aclnn
  soc: all
  fails_as: unwritten
  reason: "ops-math, aclnn_pad3d_backward.cpp: with an empty gradOutput, it returns before it writes gradInput"
- case: convolution_backward/groups_into_float32
  backend: aclnn
  soc: [ascend910b, ascend910_93]
  fails_as: mismatch
  reason: "ops-nn, aclnn_convolution_backward.cpp: OutputPostProcess takes a float32 result of groups through float16"
- case: convolution_backward/empty-shape_?_0-padding_1_0_0_2
  backend: aclnn
  soc: all
  fails_as: wrongly_rejected
  reason: "ops-nn, convolution_backward_checker.cpp: the check of an empty call reads four pads as two"
- case: ["cat/argument-tensors_?-null-*", "split/sections.argument-out_?-null-*"]
  backend: aclnn
  soc: all
  fails_as: crash
  reason: "ops-math, aclnn_cat.cpp and aclnn_split_tensor.cpp: they read through a null member of a list"
# A view with only an offset works. The documents of rms_norm, rms_norm_grad and trans_quant_param promise strides too.
- case: [
    rms_norm_grad/stepped_dx, trans_quant_param/stepped_out,
    "rms_norm/*view-y_[!o]*", "rms_norm/*view-y_outer*", "rms_norm/*cross-large-y_[!o]*",
    "rms_norm/*view-rstd_[!o]*", "rms_norm/*view-rstd_outer*", "rms_norm/*cross-large-rstd_[!o]*",
    "arg_max_grad/*view-y_[!o]*", "arg_max_grad/*view-y_outer*",
    "repeat_interleave_grad/*view-x_grad_[!o]*", "repeat_interleave_grad/*view-x_grad_outer*",
    "repeat_interleave_grad/*cross-large-x_grad_[!o]*",
  ]
  backend: aclnn
  soc: all
  fails_as: &misplaced [mismatch, unwritten, overrun]
  reason: "opbase, indv_executor_tensor.cpp: a generated function ignores the strides of an output"
- case: dropout/stepped_mask
  backend: aclnn
  soc: ascend950
  fails_as: *misplaced
  reason: "ops-math, aclnn_dropout_v3.cpp: the kernel writes to maskOut itself, as if that were contiguous"
- case: dropout_gen_mask/stepped_mask
  backend: aclnn
  soc: [ascend910b, ascend910_93]
  fails_as: *misplaced
  reason: "ops-math, aclnn_dropout_gen_mask.cpp: ComputeMask writes to the storage of out, whatever its strides and offset"
- case: cross_entropy/rows_past_the_buffer
  backend: aclnn
  soc: [ascend910b, ascend910_93]
  reason: "ops-nn, cross_entropy_loss_tiling.cpp: UbSplitTiling reserves 12 bytes for each row of a core, without a limit"
- case: "fused_infer_attention_score/*-key_0-null*"
  backend: aclnn
  soc: [ascend910b, ascend910_93]
  fails_as: crash
  reason: "ops-transformer, aclnn_fused_infer_attention_score_inner.cpp: TensorPreProcess reads through a null first key"
