-- Caverns hitches when the streamer holds the chunk cache for too long.
return {
  version = 1,
  panels = {
    "timeline 0 0 66 26 fit",
    "glance 66 0 34 25 fit",
    "hitches 66 25 34 22 fit",
  },
  view = "timeline",
  graphs = {
    "engine/update",
    "io/relight chunks",
    "jobs/survey map",
  },
}
