"""The compiled inner loops, from the bottom up: memory, simd, step, examples, spans."""
