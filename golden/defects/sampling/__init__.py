"""Known defects of the sampling operators."""
