"""The process that holds CANN. It imports only the standard library, judges nothing, and may die at any time."""
