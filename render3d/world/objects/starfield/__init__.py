"""`starfield`: stars that repeat around the camera."""
