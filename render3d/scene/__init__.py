"""Scene files: reading, validation and animated values."""
