"""The live preview: a local server, and the page that shows its pictures."""
