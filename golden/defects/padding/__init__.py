"""Known defects of the padding operators."""
