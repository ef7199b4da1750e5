"""The search of all pairs, tile by tile, for points that no tree prunes."""
