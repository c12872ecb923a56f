"""A run that ends in time, with the most telling cases first."""
