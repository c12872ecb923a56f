"""Arrays that carry an error bound through ordinary array code. See docs/bounds.md."""
