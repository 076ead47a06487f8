"""Many jobs at once, on this machine or a Dask cluster."""
