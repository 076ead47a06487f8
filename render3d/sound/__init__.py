"""Reads and mixes a video's sound."""
