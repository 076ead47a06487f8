"""Programs that run in the peers' Python. None of them imports render3d."""
