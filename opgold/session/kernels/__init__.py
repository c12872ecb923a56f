"""`check_kernel` and `assert_matches`: a function against its torch reference, with no declaration."""
