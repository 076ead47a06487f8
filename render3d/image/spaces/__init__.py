"""Colour spaces: which one a file declares, and conversion from it."""
