-- Caverns breaks the maximum for its update on purpose: see relight_ms in the level.
return {
  version = 1,
  frame_ms = { p95 = 20 },
  zone_ms = {
    ["engine/update"] = { p95 = 4, max = 16 },
    ["jobs/gather chunks"] = { p95 = 0.5 },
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
