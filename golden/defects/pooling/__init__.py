"""Known defects of the pooling operators."""
