"""One file per operator, named after it and holding its `OPERATOR`. Files that start with _ are shared."""
