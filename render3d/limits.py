"""The largest image. It stands apart so that a header can be checked without importing numpy."""

MAX_IMAGE_PIXELS = 16384 * 8192
