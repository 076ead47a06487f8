"""What surrounds the objects: background, ground, lights and fog."""
