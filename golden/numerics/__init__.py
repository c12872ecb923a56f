"""Values with error bounds: sums, products and casts."""
