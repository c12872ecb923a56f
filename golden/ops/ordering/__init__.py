"""Operators that select by order or by value."""
