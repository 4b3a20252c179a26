-- Thousands of agents in four flocks. Each flock is a job that waits on jobs of its own.

--- Leads the three grazing flocks along crossing loops.
---@param world table
local function update(world)
  for flock = 1, 3 do
    local phase = world.time * 0.23 + flock * 2 * math.pi / 3
    world.steer(flock, 620 * math.cos(phase), 330 * math.sin(2 * phase + flock))
  end
end

return {
  title = "Swarm",
  width = 1700,
  height = 1000,
  background = 0x060614,
  scenery = 0x4a66ff,
  grid = 50,
  trails = 0.93,
  flocks = {
    { color = 0xff3d9a, population = 1000, speed = 150, size = 5.5 },
    { color = 0x22b8ff, population = 1000, speed = 175, size = 5 },
    { color = 0x9a5cff, population = 900, speed = 130, size = 6 },
    { color = 0xff8a1f, population = 140, speed = 165, size = 8, chase = 0.9 },
  },
  waves = {
    { flock = 1, count = 120, pause = 0.4 },
    { flock = 2, count = 120, pause = 0.4 },
    { flock = 3, count = 120, pause = 0.4 },
    { flock = 4, count = 25, pause = 0.6 },
  },
  update = update,
}
