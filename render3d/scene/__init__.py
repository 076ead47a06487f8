"""Scene files: reading, validation and animated values.

The constants here are shared with the commands, which need them before numpy is loaded.
"""

SCENE_SUFFIXES = (".yaml", ".yml", ".json")
SAMPLE_COUNTS = (1, 4, 16)
RASTERS = ("depth", "pillow")
QUALITIES = ("fast", "photo")
ENVIRONMENTS = ("studio", "overcast", "sunset", "night")  # the built-in ones
UP_AXES = ("y", "z")
