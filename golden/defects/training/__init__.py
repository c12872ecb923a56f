"""Known defects of the training operators."""
