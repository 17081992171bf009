"""One band of one source, checked and tiled onto a grid."""
