"""Calls through aclnn. CANN itself is loaded only by `worker`, in a process of its own."""
