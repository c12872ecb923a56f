"""Backends that call torch."""
