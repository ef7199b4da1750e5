"""The search of a k-d tree, for points with few effective dimensions."""
