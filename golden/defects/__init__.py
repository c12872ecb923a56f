"""Known defects of CANN's own libraries, in one folder for each family. See docs/upstream-defects.md."""
