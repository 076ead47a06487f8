"""Measures render3d beside its peers. See README.md in this folder."""
