"""What every other package shares: files, recipes, settings, errors and the compiler."""
