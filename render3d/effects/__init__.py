"""The mathematics of the signature effects, closed-form in time."""
