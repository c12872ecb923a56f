# The constants of CANN's precision standards (opbase, docs/*/ops_precision_standard) and of its test kit.
# Whole numbers are powers of two: -10 is 2^-10. A dtype without a row takes that of float32.
#   threshold: of MERE          rtol, atol, cap: of the mixed tolerance
#   small, small_error: a small value and an error that counts in one, for the dual benchmark
#   close: the relative tolerance of `close`, and its share of misses
float16:       {threshold: -10, rtol: -9,  atol: -9,  cap: 0.1,  small: -11, small_error: -16, close: 0.001}
bfloat16:      {threshold: -7,  rtol: -6,  atol: -6,  cap: 1.0,  small: -8,  small_error: -16, close: 0.001}
float32:       {threshold: -13, rtol: -10, atol: -16, cap: 0.01, small: -14, small_error: -30, close: 0.0001}
hifloat32:     {threshold: -11, rtol: -9,  atol: -10, cap: 0.1,  small: -12, small_error: -28, close: 0.0001}
float8_e4m3fn: {threshold: -3,  rtol: -2,  atol: -4,  cap: 1.0,  small: -4,  small_error: -6,  close: 0.0001}
float8_e5m2:   {threshold: -2,  rtol: -1,  atol: -3,  cap: 0.1,  small: -3,  small_error: -5,  close: 0.0001}
