"""Each format of a report. They only present what the analysis says."""
