"""Readers that turn glTF, OBJ, STL and PLY files into geometry."""
