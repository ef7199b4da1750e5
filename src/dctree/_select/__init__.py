"""The methods that choose clusters: a model in, a selection out."""
