"""Plans the shadow maps of a frame: what casts shadows, and the cascades that each light needs."""
