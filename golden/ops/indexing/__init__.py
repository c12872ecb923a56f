"""Operators that gather or scatter by an index tensor."""
