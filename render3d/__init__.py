"""An offline 3D renderer that gives the same pixels on every machine."""
