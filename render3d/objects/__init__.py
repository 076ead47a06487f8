"""Turns a validated scene into a snapshot at any time, one module an object type."""
