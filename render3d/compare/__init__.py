"""Compares images, animations and folders of them."""
