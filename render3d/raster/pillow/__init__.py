"""The `pillow` rasterizer: the painter's algorithm, with no depth buffer and nothing to compile.

1. shapes.py covers each face, disc and stroke with triangles, the *pieces* of pieces.py.
2. order/ sorts the pieces from back to front, cutting them where they cross.
3. plan.py gives each a colour (shading.py), a bounding box and a method of painting.
4. paint/ fills their spans (spans.py) on a supersampled canvas, a strip at a time, with texels from texture/.

core.py holds every call to Pillow's private interface.
"""
