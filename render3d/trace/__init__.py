"""The path tracer of photo quality. It finds the light on lit surfaces, which the rasterizer then draws."""
