"""Known defects of the indexing operators."""
