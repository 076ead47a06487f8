"""SVG files: checked, and drawn as pictures."""
