"""`maze`: a grid of walls, and a camera that walks through it."""
