"""What is right: dtypes, contracts, references, stored goldens and tolerances."""
