"""The trainer: from token files to a model file. docs/architecture.md has the maths."""
