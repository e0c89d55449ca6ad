"""Script conversion, segmentation, stopwords and phrases."""
