"""Readers that turn model files into geometry."""
