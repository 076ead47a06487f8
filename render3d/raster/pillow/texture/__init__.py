"""Texture mapping: the choice of a ripmap level, the warp, and the lighting of texels."""
