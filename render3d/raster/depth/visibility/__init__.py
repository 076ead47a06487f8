"""Kernels that bin primitives into tiles and fill each tile's visibility buffer."""
