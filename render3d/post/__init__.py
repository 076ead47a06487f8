"""Post passes: what is done to a frame after it is rasterized."""
