"""Occlusion of the environment's light: soft shadows, and darkness in creases.

It is a Monte Carlo estimate with one fixed set of directions, so it has no noise and does not flicker:

1. `voxels` boils the triangles down to one point for each voxel that they cross, however many they are.
2. `height_maps` splats those points into a small shadow map for each of some hundred directions.
3. `visibility` tests a surface point against all the maps, weighing each direction by its light.
4. `grid` does that for every fourth pixel each way, and interpolates where the surface is smooth.
   `floor` does the same over the whole frame for a floor, from the finer maps of `silhouettes`, and `flats`
   for large flat faces, so that `smoothing` can take the streaks out.

The maps depend on neither the camera nor the light's strength, so a turntable builds them once.
"""
