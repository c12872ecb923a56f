op: hypot
base: {dtype: float16, shape: [3, 5]}
vary: {broadcast: all, in_place: [true]}
