"""The camera: its rig, its lens and automatic framing."""
