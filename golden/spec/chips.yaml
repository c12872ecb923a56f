# The chips that opgold knows. docs/chips.md explains the keys; a user's own file has the same ones.
# The facts are from upstream's source of August 2026 unless a later commit is named. None was read from a device.
# "Platform files" are runtime's src/platform/platform_config/*/*.ini, and "definitions" are the *_def.cpp of the ops repositories.

# These six have contracts of their own. Their figures decide the ids of generated cases, so they must not change.
ascend310b:
  reports: [Ascend310B1, Ascend310B*]
  product: Atlas 200I/500 A2
  follows: ascend310b
  buffer: 262144
  cores: [8]
  evidence: The figures are those of ascend310p. Its own platform files give 1 core, and buffers of 253952 and 262144 bytes.
ascend310p:
  reports: [Ascend310P3, Ascend310P*]
  product: Atlas inference series
  follows: ascend310p
  buffer: 262144
  cores: [8]
  evidence: The platform files of Ascend310P3, P5 and P7.
ascend910:
  reports: [Ascend910A, Ascend910B, Ascend910, Ascend910Pro*, Ascend910Premium*]
  product: first Atlas training series
  follows: ascend910
  buffer: 262144
  cores: [32]
  evidence: The platform file of Ascend910A. That of Ascend910B, without a digit, is of this series too.
ascend910b:
  reports: [Ascend910B3, "Ascend910B[0-9]*"]
  product: Atlas A2
  follows: ascend910b
  buffer: 196608
  cores: [48, 40, 24, 20]
  evidence: The platform files of Ascend910B1 to B4.
ascend910_93:
  reports: [Ascend910_9382, Ascend910_93*]
  product: Atlas A3
  follows: ascend910_93
  buffer: 196608
  cores: [48, 40, 24, 20]
  evidence: The platform files of Ascend910_9362 to 9392.
ascend950:
  reports: [Ascend950PR_9599, Ascend950*, Ascend910_95*]
  earlier_names: [ascend910_95, ascend910d]
  product: Ascend 950PR and 950DT
  follows: ascend950
  buffer: 253952
  cores: [64, 32, 56, 72]
  evidence: The platform files of Ascend950PR and Ascend950DT.

# These borrow contracts. An operator is listed only if its definition gives the chip the configuration of the chip that it follows.
ascend350:
  reports: [Ascend350_355e, Ascend350*]
  product: Ascend 350
  follows: ascend950
  buffer: 253952
  cores: [32, 16, 28, 14]
  operators: [
    addbmm, addmm, addmm_weight_nz, addmv, arg_max_grad, baddbmm, bmm, bmm_weight_nz, circular_pad_grad, constant_pad_nd,
    fill, fill_tensor, fused_matmul, masked_fill, masked_fill_tensor, masked_select, matmul, matmul_weight_nz, mm, mv, pad_v2,
    quant_matmul, quant_matmul_block, quant_matmul_float4_group, quant_matmul_inplace_add, quant_matmul_int4_group,
    quant_matmul_mx, roll, slice, transpose_batch_matmul, tril, triu, weight_quant_matmul]
  evidence: >-
    Its platform files give NpuArch 3510, as for ascend950. The matrix products are in the definitions of ops-nn e5c3fa932.
    Later ones of ops-math add Fill, MaskedSelectV3 and Roll (81b4e9c3c), MaskedFill, Tril and Triu (fd989f438), PadV3 (c36993e10)
    and Slice (6fe9cdd59). PadV2, CircularPadGrad and ArgMaxGrad are reported for still later ones, which were not read.
ascend960dt:
  reports: [Ascend960DT_968B7, Ascend960DT*]
  product: Ascend 960DT
  follows: ascend950
  buffer: 385024
  cores: [54]
  operators: [circular_pad_grad, constant_pad_nd, masked_fill, masked_fill_tensor, pad_v2, tril, triu]
  evidence: >-
    NpuArch 9201. The definitions of ops-math have PadV2 (543028e4c), PadV3 (c36993e10), CircularPadGrad (b0dc6ccd2), and MaskedFill,
    Tril and Triu (fd989f438). Slice has other dtypes than on ascend950 (6fe9cdd59). No platform file was found; the figures
    are from a published note on one Ascend960DT_966B7.
ascend960pr:
  reports: [Ascend960PR_969A1, Ascend960PR*]
  product: Ascend 960PR
  follows: ascend950
  operators: [circular_pad_grad, masked_fill, masked_fill_tensor, tril, triu]
  evidence: >-
    NpuArch 9202. The definitions of ops-math have CircularPadGrad (b0dc6ccd2), and MaskedFill, Tril and Triu (fd989f438).
    That of PadV2 does not name it (543028e4c). No platform file was found, so the figures are those of ascend950.
kirinx90: &kirin
  reports: [KirinX90]
  product: Kirin X90
  follows: ascend310p
  buffer: 131072
  cores: [1]
  operators: [adaptive_avg_pool3d, add_layer_norm, add_rms_norm, ascend_quant, embedding_bag, rms_norm, swiglu, upsample_nearest3d]
  evidence: >-
    Its platform file, and the definitions of ops-nn e5c3fa932 and ops-cv 6ae87653. Many more definitions name it, but with dtypes
    of its own, or for operators that opgold does not have on ascend310p.
kirin9030:
  <<: *kirin
  reports: [Kirin9030]
  product: Kirin 9030
mc62:
  reports: [MC62CM12AA, MC62*]
  product: MC62
  follows: ascend950
  operators: []
  evidence: >-
    The definitions of GridSample, ResizeBilinearV2 and ResizeNearestNeighborV2 give it the configuration of ascend950 (ops-cv 6ae87653),
    but their aclnn functions take that chip's paths only for NpuArch 3510. No platform file was found.

# Upstream names these too, but nothing shows whose contracts would fit. A user who has one adds `follows` in a file.
ascend031: {reports: [Ascend031], buffer: 30720, cores: [1], evidence: "Its platform file: NpuArch 3004."}
ascend035: {reports: [Ascend035*], buffer: 32768, cores: [1], evidence: "Its platform files: NpuArch 3505. A and B have larger buffers."}
ascend310: {reports: [Ascend310], evidence: The SocVersion of opbase.}
ascend310c: {reports: [Ascend310C*], evidence: The SocVersion of opbase.}
ascend5162: {reports: [Ascend5162*], evidence: "A later definition of ResizeBilinearV2, with a configuration of its own."}
ascend610lite: {reports: [Ascend610Lite*], evidence: The SocVersion of opbase.}
ascend910_55: {reports: [Ascend910_55*], evidence: The definition of Conv3DTransposeV2.}
ascend910_96: {reports: [Ascend910_96*], evidence: The table of SoCs for generated functions in opbase.}
ascend910e: {reports: [Ascend910E*], evidence: The SocVersion of opbase.}
kirindev0000: {reports: [KirinDev0000], buffer: 131072, cores: [4], evidence: "Its platform file: NpuArch 5101."}
kirindev0001: {reports: [KirinDev0001], buffer: 131072, cores: [5], evidence: "Its platform file: NpuArch 5161."}
kirindev0002: {reports: [KirinDev0002], buffer: 131072, cores: [1], evidence: "Its platform file: NpuArch 5165."}
kirindev0003: {reports: [KirinDev0003], buffer: 131072, cores: [5], evidence: "Its platform file: NpuArch 5163."}
