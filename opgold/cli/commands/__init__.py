"""What each command does. Each function returns the exit status."""
