"""Kernels that shade a tile's visible fragments, in queues by material."""
