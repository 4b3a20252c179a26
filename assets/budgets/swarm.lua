-- Swarm is bound by steering, whose time is summed over all the workers.
return {
  version = 1,
  frame_ms = { p95 = 20 },
  zone_ms = {
    ["engine/update"] = { p95 = 6 },
    ["jobs/steer"] = { p95 = 8 },
    ["script/lua gc"] = { p95 = 0.5 },
  },
  channel_ms = {
    game = { p95 = 2 },
  },
  plots = {
    ["draw calls"] = 20,
    ["lua heap"] = 4 * 1024 * 1024,
  },
}
