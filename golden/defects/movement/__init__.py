"""Known defects of the movement operators."""
