"""Known defects of the normalization operators."""
