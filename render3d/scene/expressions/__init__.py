"""The expression language: parsed with `ast`, compiled to steps over arrays, never given to `eval`."""
