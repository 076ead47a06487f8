"""From YAML, JSON or Python values to plain data: dicts, lists, and the scalars of scalars.py."""
