"""Array types, scratch memory, and elementary functions that give the same bits on every CPU."""
