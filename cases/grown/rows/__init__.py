"""The nightly tier of an operator, grown from the rows of its table. Each grown case is a row too."""
