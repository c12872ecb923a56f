"""What an operator and a case are: the declaration, rules, signatures, SoCs and the catalogue."""
