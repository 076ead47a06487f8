"""What scene files are called. Apart, so that finding inputs imports neither numpy nor a reader."""

SCENE_SUFFIXES = (".yaml", ".yml", ".json")
