"""Goldens from a user's TTK plugins, for the rows of operators that opgold does not declare."""
