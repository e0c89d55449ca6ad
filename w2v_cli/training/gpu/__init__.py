"""`--device cuda`. On the host: requirements, damping, engine. On the GPU: warp, step,
examples, kernel. docs/gpu.md explains the method."""
