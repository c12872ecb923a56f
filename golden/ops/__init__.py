"""A folder for each family, and in it a file for each operator. Files that start with _ are shared by the family."""
