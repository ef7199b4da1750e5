"""A built tree and a selection from it as data, and the functions that read and edit them."""
