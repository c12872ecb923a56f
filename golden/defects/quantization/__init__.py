"""Known defects of the quantization operators."""
