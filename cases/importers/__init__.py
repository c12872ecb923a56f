"""Cases from elsewhere: TTK's tables, ATK's JSON, and in `models` the calls of a real model."""
