"""Space-separated tokens as numbers: counted and encoded in one pass, in bounded memory."""
