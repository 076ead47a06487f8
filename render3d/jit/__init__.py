"""Turns kernels into machine code with numba, once, and loads that code without it."""
