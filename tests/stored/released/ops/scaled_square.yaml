op: scaled_square
# TODO: a typical call. The keys are the parameters of `build`.
base: {dtype: float32, shape: [3, 7, 33]}
vary:  # one case per level; a level that the contract forbids becomes a negative case
  dtype: all
  rank: 0..9
  shape: {empty: [3, 0, 33], long_rows: [2, 4099]}
cases:
  # TODO: a negative for each rule that `opgold lint` names.
  null_x:
    <<: &negative
      x: {dtype: float32, shape: [2, 3]}
      scale: 1.0
      expect: reject
    x: null
  out_of_another_dtype: {<<: *negative, out: {dtype: int8}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [5, 7]}, rule: out_shape}
