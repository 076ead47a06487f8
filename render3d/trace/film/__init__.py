"""From the paths of each pixel to its light: sums, denoising, and where more paths are needed."""
