"""`text`: flat or solid in the world, or an overlay on the screen."""
