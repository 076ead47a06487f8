"""A two-level bounding volume hierarchy, eight wide: a tree for each mesh, under one of instances."""
