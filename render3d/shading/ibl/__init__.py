"""Image-based lighting: from a panorama to suns, prefiltered maps and directions for occlusion."""
