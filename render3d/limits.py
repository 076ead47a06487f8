"""Every limit on input, in the order of docs/limits.md, which a test holds to this module.

It imports nothing, so that a header or an option can be checked before numpy is loaded.
"""

# Scenes
MAX_SCENE_FILE_BYTES = 64 * 2**20
MAX_NESTING = 128  # maps and lists; a group takes two levels
MAX_ALIASED_VALUES = 1_000_000  # that YAML aliases add to those written out
MAX_IMAGE_SIDE = 16_384  # of a rendered frame
MIN_FPS = 0.001
MAX_FPS = 1000
MAX_FRAMES = 1_000_000
MAX_MAGNITUDE = 1e30  # of any number, so that products of a few stay finite
MAX_COPIES = 2_000_000  # objects, once groups are copied
MAX_VARIANTS = 300_000  # objects that differ in what a table fills into ${...}
MAX_TRIANGLES = 100_000_000  # once groups are copied
MAX_OWN_VERTICES = 10_000_000  # of the objects whose copies cannot share them
MAX_COPIED_MATERIALS = 20_000  # that expressions give to copies, and that differ in more than colour
MAX_COPIED_MODEL_PARTS = 5_000_000  # of one file, times its copies
MAX_PLACEMENT = 1e60  # of a world matrix's entries: times the largest size and squared, it is still finite
MAX_SEGMENTS = 2048
MAX_BOX_SEGMENTS = 512
MAX_CURVE_SAMPLES = 100_000
MAX_POINT_ROWS = 1_000_000  # of a table that `points` reads
MAX_LINE_WIDTH = 1000.0  # pixels
MAX_PATHS = 16_384  # a pixel, in photo quality
MAX_LIGHTS = 64
MAX_SHADOW_LIGHTS = 16  # further lights shine, but cast no shadows
MAX_TEXT_CHARACTERS = 100_000  # of any one string
MAX_LISTED_PROBLEMS = 100

# Videos
MAX_SHOTS = 1000
MAX_INCLUDES = 20_000  # uses of other scene files, by includes and shots
MAX_INCLUDED_BYTES = 64 * 2**20  # of those files, each counted as often as it is used
MAX_INCLUDE_DEPTH = 16
MAX_SOUNDS = 200
MAX_SOUND_FILE_BYTES = 2**32
MAX_SAMPLE_RATE = 4_000_000
MAX_VOLUME = 100
MAX_SHEET_FRAMES = 400

# Expressions
MAX_EXPRESSION_CHARACTERS = 2000
MAX_EXPRESSION_DEPTH = 100
MAX_EXPRESSION_WORK = 200_000_000  # operations times copies, over all expressions

# Images that are read
MAX_IMAGE_PIXELS = 16_384 * 8192
MAX_TEXTURE_SIDE = 65_535  # the depth rasterizer keeps 16 mipmap levels
MAX_SCENE_IMAGE_PIXELS = 300_000_000  # of all the images that a scene file names
MAX_MODEL_TEXTURE_PIXELS = 2**29  # of the textures of all a scene's models
MAX_PANORAMA_PIXELS = 20_480 * 10_240  # of an .hdr or .exr file
MAX_VIDEO_TEXTURE_SIDE = 8192
MAX_ANIMATION_PIXELS = 2**31  # of all the pictures of a GIF, WebP or APNG

# SVG drawings
MAX_SVG_BYTES = 16 * 2**20
MAX_SVG_ELEMENTS = 100_000  # once each use is counted
MAX_SVG_NESTING = 100
MAX_SVG_RASTER_SIDE = 8192  # a drawing that is shown larger is enlarged from this
MAX_SVG_POINTS = 500_000  # on the outlines of a drawing that is made into shapes

# Effects, over a whole scene and all copies
MAX_PARTICLES = 4_000_000  # and as many stars
MAX_STARFIELDS = 1000
MAX_CONFETTI = 2_000_000
MAX_SCENE_BURSTS = 10_000
MAX_BURSTS = 1000  # of one object
MAX_MAZE_SIDE = 2048
MAX_MAZE_FILE_BYTES = 20 * 2**20  # the largest map, in UTF-32
MAX_SHEET_SIDE = 256

# Text
MAX_SCENE_CHARACTERS = 1_000_000
MAX_SOLID_CHARACTERS = 20_000
MAX_FONT_BYTES = 256 * 2**20  # of a file, and of what a WOFF2 file unpacks to
MAX_FONTS = 32  # in one list
MAX_FORMAT_DIGITS = 100  # the width and the precision of a number format
MAX_OVERLAYS = 10_000
MAX_OVERLAY_EM = 4096  # pixels; an overlay stops growing there

# Models
MAX_MODEL_FILE_BYTES = 2**31
MAX_MODEL_ELEMENTS = 30_000_000  # triangles, line segments and points, once every copy is counted
MAX_MODEL_PARTS = 1_000_000  # placed primitives, once every copy is counted
MAX_POLYGON_CORNERS = 50_000
MAX_MODEL_MAGNITUDE = 1e18  # the product of two such numbers still fits a float32
MAX_FILE_NAME_LENGTH = 4096
MAX_ARCHIVE_ENTRIES = 100_000
MAX_ARCHIVE_RATIO = 100  # of unpacked to packed bytes; models reach about 30
MAX_FREELY_UNPACKED_BYTES = 256 * 2**20  # whatever the ratio
MAX_FREELY_UNPACKED_MODEL_BYTES = 32 * 2**20  # of the model itself, whose parsing takes many times its size
MAX_LIBRARY_SECONDS = 120  # for a library to read one file
MAX_LIBRARY_SECONDS_A_MEGABYTE = 10  # on top of those
MAX_LIBRARY_BYTES = 2 * 2**30  # of its memory
MAX_LIBRARY_BYTES_A_BYTE = 100  # on top of those
MAX_PLY_HEADER_BYTES = 2**20
MAX_GLTF_NODES = 200_000
MAX_GLTF_PRIMITIVES = 200_000
MAX_GLTF_CHANNELS = 200_000
MAX_GLTF_JSON_OBJECTS = 2_000_000
MAX_GLTF_JOINT_SETS = 8  # of four joints a vertex
MAX_GLTF_IMAGE_BYTES = 2**30  # of all the images in a file's buffers
MAX_GLTF_NUMBERS = 500_000_000  # in all of a file's accessors
MAX_GLTF_ANIMATION_NUMBERS = 50_000_000  # and as many morph weights

# Commands
MAX_JOBS = 1024  # of --jobs
MAX_TABLE_BYTES = 64 * 2**20
MAX_TABLE_ROWS = 100_000
MAX_BATCH_JOBS = 1_000_000
MAX_VIDEO_PIXELS = 260_000_000  # a frame; FFmpeg refuses 2**28, counting a border of its own
MAX_WEBP_SIDE = 16_383
MAX_WEBP_BYTES = 2**32 - 2

# Frames that are drawn at once. Past these, cores share frames, to bound the memory.
MAX_PIXELS_UNDER_WAY = 2**27  # 16 frames of 4K
MAX_TRIANGLES_UNDER_WAY = 50_000_000
