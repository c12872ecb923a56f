# The error budget of the `default` policy, per output dtype. A file given with --tolerances has the same form.
# One ULP, not half: no device was available to calibrate on, and chips differ in how they round ties.
# A dtype without an entry is compared bit for bit. Complex numbers take the budget of their parts.
dtypes:
  float16: {ulp: 1}
  bfloat16: {ulp: 1}
  float32: {ulp: 1}
  float64: {ulp: 1}
  hifloat8: {ulp: 1}
  float8_e5m2: {ulp: 1}
  float8_e4m3fn: {ulp: 1}
