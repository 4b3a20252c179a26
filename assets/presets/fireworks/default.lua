-- Fireworks is bound by the GPU: the scene, then the passes that make it bloom.
return {
  version = 1,
  view = "graphs",
  graphs = {
    "gpu/scene",
    "gpu/bright",
    "gpu/blur across",
    "gpu/blur down",
    "gpu/composite",
  },
}
