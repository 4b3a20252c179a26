-- A display of sparks under bloom, which takes several GPU passes: scene, bright, blur, composite.

local colors = { 0xff3355, 0xffb02e, 0x35e07a, 0x38a8ff, 0xc258ff, 0xff5ec4, 0x40f0e0 }
local shells = {
  { sparks = 620, speed = 330, seconds = 2.4, hollow = 0 }, -- peony
  { sparks = 240, speed = 300, seconds = 1.8, hollow = 0.85 }, -- ring
  { sparks = 420, speed = 220, seconds = 3.2, hollow = 0 }, -- willow
}
local launched, next_launch = 0, 0
-- There is no `prof` in a build without the profiler.
local zone = prof and prof.zone or function(_, run, ...) return run(...) end

--- Sends up the next shell, with a smaller one of another colour at its heart.
---@param world table
local function launch(world)
  launched = launched + 1
  local shell = shells[launched % #shells + 1]
  local x = (launched * 0.618 % 1 - 0.5) * 1100
  local y = world.random(-270, 110)
  local outer, inner = colors[launched % #colors + 1], colors[(launched + 3) % #colors + 1]
  world.launch(x, y, outer, shell.sparks, shell.speed, shell.seconds, shell.hollow)
  world.launch(x, y, inner, shell.sparks // 4, shell.speed * 0.45, shell.seconds, 0)
end

--- Launches at a steady pace, with a finale every twelve seconds.
---@param world table
local function update(world)
  if world.time >= next_launch then
    zone("launch shell", launch, world)
    next_launch = world.time + (world.time % 12 > 10.5 and 0.2 or 0.4)
  end
  world.steer(1, 480 * math.cos(world.time * 0.4), 220)
end

return {
  title = "Fireworks",
  width = 1400,
  height = 800,
  background = 0x070718,
  scenery = 0x8a5cff,
  trails = 0.94,
  bloom = 1.8,
  gravity = 55,
  flocks = {
    { color = 0x5a8cff, population = 160, speed = 140, size = 6 },
    { color = 0xff6a3d, population = 30, speed = 150, size = 8.5, chase = 0.9 },
  },
  waves = {
    { flock = 1, count = 40, pause = 1 },
    { flock = 2, count = 10, pause = 1.5 },
  },
  update = update,
}
