"""The `pillow` rasterizer: paints from far to near, on a supersampled canvas."""
