"""Objects made from formulas and data: surfaces, curves and points."""
