"""The depth, normal and id passes: what lies at the centre of each pixel, apart from its colour."""
