"""The depth-buffer rasterizer, compiled from Python by numba."""
