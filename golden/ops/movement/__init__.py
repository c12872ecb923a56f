"""Operators that move or convert data."""
