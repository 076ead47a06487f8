"""From plain data to nodes, by pydantic-core, with every fault put in the words of the docs."""
