"""Formats that libraries parse, each in a child process: 3MF, STEP, FBX, Collada, 3DS and AMF."""
