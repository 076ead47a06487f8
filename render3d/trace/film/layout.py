"""What a path finds. A pixel of the film holds the sums of these over its paths.

A *signal* is a colour that is noisy, with its second moment. It is denoised as a ratio to its *weight*, the
albedo that tints it, so that texture is not blurred.
"""

NORMAL, DEPTH = 0, 3
COUNT = 4  # three times 1, if the path met a surface of the layer
SLANT = 7  # 1 over the cosine at which it did
DIFFUSE, SPECULAR = 8, 12  # the second is all light that the base colour does not scatter
DIFFUSE_ALBEDO, ROUGHNESS = 16, 19
SPECULAR_ALBEDO, BASE_LUMINANCE = 20, 23
WITHOUT_IMAGES = 24  # the size of a pixel in a frame that has no mirror and no glass
# What a sharp mirror or clear glass shows. Each is times the path's throughput there, which is the weight.
IMAGE_NORMAL, IMAGE_WEIGHT, IMAGE_TINT, IMAGE_ROUGHNESS = 24, 27, 28, 31
WITHOUT_GLASS = 32
# Through glass, unlit things and the background show as they were written, and so are kept apart from light.
BEHIND, TRANSMITTED = 32, 36  # their colour times the share that shows; that share
CLEAR = 40  # that share times the transparency of the background
