"""The model file, and everything that reads it."""
