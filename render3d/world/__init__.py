"""Builds a Scene from validated nodes, and evaluates it into a Snapshot at any time."""
