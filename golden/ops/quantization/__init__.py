"""Quantisers, their inverses, and the layers that end in one."""
