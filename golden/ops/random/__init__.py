"""Random numbers, which are judged by their distribution."""
