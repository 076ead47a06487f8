"""The typed nodes of a scene. They need no pydantic, so code may also build a scene from them directly."""
