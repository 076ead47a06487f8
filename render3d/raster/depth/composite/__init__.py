"""Kernels that blend translucent layers through an A-buffer and resolve the samples."""
