"""What kernels run on: compilation, SIMD lanes, threads, BLAS and sorting."""
