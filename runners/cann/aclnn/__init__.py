"""Calls through aclnn functions."""
