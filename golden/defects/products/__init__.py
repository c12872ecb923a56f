"""Known defects of the products operators."""
