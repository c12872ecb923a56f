"""The generated cases of the huge tier."""
