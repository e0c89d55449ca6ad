"""Measurements made with a model: evaluation, comparison, axes, dictionaries, documents."""
