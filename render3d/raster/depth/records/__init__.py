"""The C-like records that Python hands to the kernels, and their working memory."""
