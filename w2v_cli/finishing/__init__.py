"""From trained weights to the vectors that queries use."""
