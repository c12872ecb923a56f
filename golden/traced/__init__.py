"""Goldens with derived bounds, from any torch function. It imports torch, so `gen` must not import it."""
