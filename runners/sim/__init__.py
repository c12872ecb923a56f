"""A simulated device: a C library that stands where CANN would, so that the aclnn path runs without an NPU."""
