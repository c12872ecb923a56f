"""Operators that change how a tensor is laid out."""
