"""The search of all pairs by matrix products, for points that no tree prunes."""
