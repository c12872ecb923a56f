"""The case files of CANN's own test kits: TTK's tables and ATK's JSON."""
