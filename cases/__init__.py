"""What is tested: the bundled case files, and their expansion into cases."""
