"""Backends that call CANN. It is loaded only by `runtime.worker`, in a process of its own."""
