"""Plumbing: errors, processes, threads, mapped files and the memory budget."""
