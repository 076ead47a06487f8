"""GIF, in two passes: frames wait on disk until one palette has been chosen from all of them."""

from render3d.output.formats.gif.writer import GifWriter

__all__ = ["GifWriter"]
