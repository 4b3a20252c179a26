-- Swarm is bound by the CPU: thousands of agents steer in nested jobs.
return {
  version = 1,
  graphs = {
    "engine/update",
    "jobs/steer",
    "jobs/record agents",
    "game/sort into cells",
  },
}
