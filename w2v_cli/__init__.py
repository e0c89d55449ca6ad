"""From a Wikipedia dump or your own text to word vectors."""

__version__ = "0.1.0"
