"""Known defects of the code that all operators share."""
