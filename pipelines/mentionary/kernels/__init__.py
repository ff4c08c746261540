"""These compiled loops and declarations serve all the other kernels."""
