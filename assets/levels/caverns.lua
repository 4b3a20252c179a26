-- Endless streamed caves, with a hitch to find: relighting holds the chunk cache's lock for far too
-- long. The survey takes longer still, but holds nothing up. Try relight_ms = 2.

--- Keeps the grazing flocks circling the player, since those left behind are lost.
---@param world table
local function update(world)
  for flock = 1, 2 do
    local phase = world.time * 0.3 + flock * math.pi
    local x, y = 420 * math.cos(phase), 260 * math.sin(phase)
    world.steer(flock, world.player_x + x, world.player_y + y)
  end
end

return {
  title = "Caverns",
  background = 0x03080c,
  scenery = 0x17c9a8,
  trails = 0.93,
  caverns = { seed = 11, relight_every = 4, relight_ms = 72, survey_every = 2, survey_ms = 90 },
  flocks = {
    { color = 0xffc233, population = 350, speed = 170, size = 6 },
    { color = 0x7d7bff, population = 350, speed = 190, size = 5.5 },
    { color = 0xff4466, population = 90, speed = 175, size = 8.5, chase = 0.9 },
  },
  waves = {
    { flock = 1, count = 70, pause = 0.3 },
    { flock = 2, count = 70, pause = 0.3 },
    { flock = 3, count = 14, pause = 0.5 },
  },
  update = update,
}
