"""Shadow maps: drawing them, and filtering them with PCF and PCSS."""
