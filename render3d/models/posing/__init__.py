"""A model's pose at a time: its node hierarchy, animation clips, skins and morph targets."""
