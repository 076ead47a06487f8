"""Fonts, shaping, layout and glyph outlines."""
