"""The two rasterizers: a draw list in, a frame out."""
