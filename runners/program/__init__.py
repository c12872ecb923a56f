"""The backend that runs a program for each case."""
