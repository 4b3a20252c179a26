-- Caverns hitches when the streamer holds the chunk cache for too long.
return {
  version = 1,
  view = "timeline",
  graphs = {
    "engine/update",
    "io/relight chunks",
    "jobs/survey map",
  },
}
