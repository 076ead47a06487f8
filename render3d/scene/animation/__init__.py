"""Animated values: keyframes, their tracks, and the timeline that holds them all."""
