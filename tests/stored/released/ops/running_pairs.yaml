op: running_pairs
base: {dtype: float16, shape: [2, 5]}
vary: {dtype: [bfloat16, int8], shape: {scalar: []}}
