"""The object types that `type:` names, each with its own mathematics."""
