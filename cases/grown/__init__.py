"""Cases for a function that has no declaration, grown from example calls. It imports torch."""
