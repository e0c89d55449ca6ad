"""`--device cuda`. On the host: requirements, text, crowding, engine. On the GPU: warp, step,
examples, kernel. docs/gpu.md explains the method."""
