-- Swarm is bound by the CPU: thousands of agents steer in nested jobs.
return {
  version = 1,
  panels = {
    "bars 0 0 42 38 fit",
    "glance 66 0 34 25 fit",
    "threads 66 25 34 25 fit",
  },
  group = "none",
  graphs = {
    "engine/update",
    "jobs/steer",
    "jobs/record agents",
    "game/sort into cells",
  },
}
