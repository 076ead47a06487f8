"""Painter a plan on the canvas, through Pillow."""
