"""The scene graph: the tree of objects and their copies, placed for any time."""
