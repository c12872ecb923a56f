"""Known defects of the formats operators."""
