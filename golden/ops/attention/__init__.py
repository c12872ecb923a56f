"""Attention, and what a transformer has around it: rotary embedding, and the gating of experts."""
