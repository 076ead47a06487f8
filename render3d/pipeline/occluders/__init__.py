"""What blocks the environment's light in a frame, and the floor that reflects it."""
