"""From inputs and a table to jobs, and the names of their outputs."""
