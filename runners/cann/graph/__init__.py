"""The graph route: a case as one node of a GE graph, through a bridge in C++."""
