"""Known defects of the convolution operators."""
