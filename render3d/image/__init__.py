"""Images in memory: colour spaces, decoding, mipmaps and resampling."""
