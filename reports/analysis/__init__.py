"""What the results of runs mean."""
