"""The nightly tier: cases made from a base, its levels and the operator's declaration."""
