"""Known defects of the random operators."""
