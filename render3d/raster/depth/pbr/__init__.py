"""Kernels for glTF's physical materials: the base layer, and a stage for each extension."""
