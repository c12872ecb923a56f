"""Known defects of the reduction operators."""
