"""From material keys to Materials and per-instance colours."""
