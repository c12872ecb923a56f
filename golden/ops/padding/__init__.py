"""Pads and their gradients."""
