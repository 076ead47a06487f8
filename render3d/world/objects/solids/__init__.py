"""The basic solids, each of which is a unit mesh scaled to its size."""
