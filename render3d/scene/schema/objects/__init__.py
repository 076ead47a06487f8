"""The nodes of the object types: what `type:` names."""
