"""A writer for each file format."""
