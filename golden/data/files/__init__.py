"""Tensors in users' files. Each format only says where a tensor lies, and one piece of code reads it."""
