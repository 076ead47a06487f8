"""Importance sampling of light: the panorama, glowing surfaces and punctual lights."""
