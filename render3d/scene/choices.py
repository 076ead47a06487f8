"""The values that a scene's keys and the commands' options share. Importing this loads no numpy."""

SAMPLE_COUNTS = (1, 4, 16)
RASTERS = ("depth", "pillow")
UP_AXES = ("y", "z")
