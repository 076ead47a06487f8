"""`particles`: a swarm of discs."""
