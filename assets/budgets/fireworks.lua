-- Fireworks is bound by the GPU. A software driver is far over these frame and GPU budgets.
return {
  version = 1,
  frame_ms = { p95 = 20 },
  gpu_ms = { p95 = 14 },
  zone_ms = {
    ["jobs/record sparks"] = { p95 = 1 },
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
