# Per SoC: bytes of the on-chip buffer, and the cube and vector core counts of its variants, the usual one first.
# From upstream's documentation and test fixtures; none was read from a device.
ascend310p: &ascend310p {buffer: 262144, cores: [8]}
ascend310b: *ascend310p  # no source was found
ascend910: {buffer: 262144, cores: [32]}
ascend910b: &ascend910b {buffer: 196608, cores: [48, 40, 24, 20]}
ascend910_93: *ascend910b
ascend950: {buffer: 253952, cores: [64, 32, 56, 72]}
