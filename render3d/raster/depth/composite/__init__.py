"""Kernels that blend what is translucent through an A-buffer, and fill a frame's optional planes."""
