"""Skip-gram and CBOW, from token files to a model file."""
