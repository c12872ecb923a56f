"""`doctor --bundle`: one text file for a bug report. CANN is loaded only in other processes, each with a deadline."""
