"""What a scene may ask for. docs/limits.md lists these."""

MAX_FILE_BYTES = 64 * 2**20
MAX_NESTING = 128  # maps and lists; a group takes two levels
MAX_ALIASED_VALUES = 1_000_000  # values that YAML aliases add to those written out
MAX_IMAGE_SIDE = 16_384
MIN_FPS = 0.001
MAX_FPS = 1000
MAX_FRAMES = 1_000_000
MAX_MAGNITUDE = 1e30  # of any number, so that products of a few stay finite
MAX_COPIES = 2_000_000  # objects, once groups are copied
MAX_SEGMENTS = 2048
MAX_LINE_WIDTH = 1000.0  # pixels
MAX_LIGHTS = 64
MAX_TEXT_CHARACTERS = 100_000
MAX_EXPRESSION_CHARACTERS = 2000
MAX_EXPRESSION_DEPTH = 100
MAX_EXPRESSION_WORK = 200_000_000  # operations times copies, over all expressions
MAX_LISTED_PROBLEMS = 100
