"""Tensors: dtypes, rounding, shapes and views."""
