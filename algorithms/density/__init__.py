"""Kernel densities of classes, their widths and the other measures between them."""
