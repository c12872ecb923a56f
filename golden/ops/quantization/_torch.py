"""torch has none of these operators, so `--backend torch` runs each one's `in_torch`."""
