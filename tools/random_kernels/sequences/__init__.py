"""The second family: a few kernels over arrays of random types, launched in turn, with pushes and pulls in between."""
