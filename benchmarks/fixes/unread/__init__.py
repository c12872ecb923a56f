"""Fixes that were kept unread until the generator was done."""
