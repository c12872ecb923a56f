"""Extra calls at the end of a run, which test the trigger of each finding and shrink one of its cases."""
