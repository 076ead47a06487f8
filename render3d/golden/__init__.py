"""Golden baselines: recording, checking and reporting."""
