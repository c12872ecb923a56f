"""Known defects of the elementwise operators."""
