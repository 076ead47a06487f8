"""What the readers share: numbers in text, triangulation, and assembling meshes."""
