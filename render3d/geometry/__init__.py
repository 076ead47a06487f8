"""Meshes, materials, textures and transforms: plain arrays and functions."""
