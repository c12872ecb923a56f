"""Cases from the calls of a real model: a profiler's table, msprobe's dump, or a recording."""
