"""Known defects of the attention operators."""
