"""Materials, lights and BRDFs, as pure functions of numpy arrays or a kernel's lanes."""
