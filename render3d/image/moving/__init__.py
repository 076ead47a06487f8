"""Videos and animated images, read one picture at a time."""
