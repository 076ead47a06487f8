"""Culls, projects and clips a snapshot into a draw list, in numpy."""
