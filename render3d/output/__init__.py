"""Writes frames to files, one module a format."""
