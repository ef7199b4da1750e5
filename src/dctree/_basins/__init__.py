"""Groups in the neighbour graph, for the default clustering: arrays in, arrays out."""
