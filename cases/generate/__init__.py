"""Cases made from other cases: the nightly tier, shrinking and control calls."""
