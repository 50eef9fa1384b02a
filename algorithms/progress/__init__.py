"""Classes against students with the same earlier marks, and which of them stand out."""
