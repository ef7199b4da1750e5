"""The insides of the widget. Its front end is built from ``js/`` into ``static/``."""
