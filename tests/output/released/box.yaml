size: [16, 16]
duration: 0.3
fps: 10
raster: pillow
objects:
  - {type: box}
