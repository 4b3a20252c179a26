-- Fireworks is bound by the GPU: the scene, then the passes that make it bloom.
return {
  version = 1,
  panels = {
    "graphs 0 0 56 25 fit",
    "glance 66 0 34 25 fit",
    "channels 66 25 34 31 fit",
  },
  view = "graphs",
  graphs = {
    "gpu/scene",
    "gpu/bright",
    "gpu/blur across",
    "gpu/blur down",
    "gpu/composite",
  },
}
