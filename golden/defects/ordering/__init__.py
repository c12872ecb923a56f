"""Known defects of the ordering operators."""
