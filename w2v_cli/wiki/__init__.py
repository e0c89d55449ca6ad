"""Readable text from Wikipedia dumps."""
