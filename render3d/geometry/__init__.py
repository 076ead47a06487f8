"""Meshes, normals, shapes and transforms: plain arrays and functions."""
