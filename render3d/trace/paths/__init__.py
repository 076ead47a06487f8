"""Wavefront path tracing: each stage works on many paths, which are sorted by the material that they hit."""
