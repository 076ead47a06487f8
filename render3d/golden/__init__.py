"""Image comparison and golden baselines."""
