# DeepSeek-V3: width 7168, and 256 experts of 2048 in 8 groups. A token goes to 8 experts of 4 groups.
# Keys and values are compressed to 512, beside 64 for the position. 128 heads have 128 + 64 each.
# Source: the defaults of DeepseekV3Config in transformers.
op: rms_norm
group: models.deepseek_v3.input
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 1, 7168]}
vary: {shape: [[1, 512, 7168]]}
---
op: rms_norm
group: models.deepseek_v3.kv_a
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 4096, 512]}
---
op: matmul
group: models.deepseek_v3.kv_a_proj
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 7168], columns: 576, mat2_storage: transposed}
vary: {shape: [[256, 7168]]}
---
op: split
group: models.deepseek_v3.kv_a
tier: nightly
nightly: []
base: {dtype: bfloat16, shape: [1, 4096, 512], dim: -1, others: [64]}
---
op: cat
group: models.deepseek_v3.query
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 128, 128, 128], dim: -1, others: [64]}
vary: {shape: [[8, 128, 1, 128]]}
---
op: bmm
group: models.deepseek_v3.decode_scores
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [128, 1, 192], columns: 333, mat2_storage: transposed}
---
op: matmul
group: models.deepseek_v3.router
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 7168], columns: 256, mat2_storage: transposed}
vary: {shape: [[512, 7168]]}
---
op: topk
group: models.deepseek_v3.best_of_group
tier: nightly
nightly: []
base: {dtype: float32, shape: [4096, 8, 32], k: 2}
vary: {shape: [[1, 8, 32]]}
---
op: topk
group: models.deepseek_v3.groups
tier: nightly
nightly: []
base: {dtype: float32, shape: [4096, 8], k: 4, sorted: false}
---
op: scatter
group: models.deepseek_v3.group_mask
tier: nightly
nightly: []
base: {dtype: float32, shape: [4096, 8], dim: 1, count: 4, value: 1, index: distinct, in_place: true}
---
op: topk
group: models.deepseek_v3.experts
tier: nightly
nightly: []
base: {dtype: float32, shape: [4096, 256], k: 8, sorted: false}
vary: {shape: [[1, 256], [333, 256]]}
---
op: gather
group: models.deepseek_v3.expert_weights
tier: nightly
nightly: []
base: {dtype: float32, shape: [4096, 256], dim: 1, count: 8, index: distinct}
---
op: scatter_add
group: models.deepseek_v3.expert_weights_grad
tier: nightly
nightly: []
base: {dtype: float32, shape: [4096, 256], dim: 1, count: 8, index: distinct}
---
op: nonzero
group: models.deepseek_v3.tokens_of_expert
tier: nightly
nightly: []
base: {dtype: int64, shape: [8, 4096], mask: sparse}
---
op: index_select
group: models.deepseek_v3.dispatch
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [512, 7168], count: 19}
vary: {count: [4096]}
---
op: matmul
group: models.deepseek_v3.expert_up_proj
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [19, 7168], columns: 2048, mat2_storage: transposed}
---
op: matmul
group: models.deepseek_v3.expert_down_proj
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [3, 2048], columns: 7168, mat2_storage: transposed}
---
op: index_add
group: models.deepseek_v3.combine
tier: nightly
nightly: []
base: {dtype: bfloat16, shape: [512, 7168], count: 19, index: distinct}
---
op: index_add
group: models.deepseek_v3.combine_all
tier: nightly
nightly: []
base: {dtype: bfloat16, shape: [64, 7168], count: 512}
---
op: matmul
group: models.deepseek_v3.o_proj
tier: huge
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 16384], columns: 7168, mat2_storage: transposed}
vary: {shape: [[512, 16384]]}
