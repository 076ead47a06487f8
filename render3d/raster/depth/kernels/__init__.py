"""The code that runs for each face and pixel: plain Python functions, compiled by `jit`.

They use ints, floats, tuples, records and lanes, allocate nothing, and check no bounds unless
NUMBA_BOUNDSCHECK is set.
"""
