"""Draws a scene's frames."""
