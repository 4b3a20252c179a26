-- prof.lua.start on the real clock. Each case works until it has enough samples, or gives up.
local ENOUGH = 8

---@param count integer
---@return number
local function crunch(count)
  local sum = 0
  for i = 1, count do sum = (sum + i * 7) % 1013 end
  return sum
end

---@param name string
---@param body function
---@return table
local function sample_until_seen(name, body)
  local deadline = os.clock() + 10
  repeat
    body()
    frame()
    local found = row("functions", name)
    if found and found.samples >= ENOUGH then
      return found
    end
  until os.clock() > deadline
  error("too few samples were in " .. name, 2)
end

case("a function has its file, its line and the engine's zone, also in a capture", function()
  prof.lua.start() prof.lua.start()
  local function think() return 1 + crunch(1e6) end
  local found = sample_until_seen("crunch", function()
    in_zone("ai", function() think() end)
  end)
  holds(found.place, "functions.lua:8")
  same(found.library, "Lua")
  prof.lua.stop() prof.lua.stop()
  frame()
  local before = row("functions", "crunch").samples
  crunch(5e6) frame()
  same(row("functions", "crunch").samples, before)
  same(debug.gethook(), nil)
  prof.save("functions.weft")
end)

case("coroutines are sampled, however they were made", function()
  local early = coroutine.wrap(function() while true do crunch(1e6) coroutine.yield() end end)
  early()
  prof.lua.start()
  sample_until_seen("crunch", early)
  function Late() local sum = 0 for i = 1, 1e6 do sum = (sum + i * 7) % 1013 end end
  sample_until_seen("Late", function() coroutine.resume(coroutine.create(Late)) end)
end)

case("so is one that the host resumes, and the host's own time is nobody's", function()
  prof.lua.start()
  local body = function()
    while true do
      crunch(1.5e6)
      wait()
    end
  end
  return coroutine.create(body), function()
    assert(row("functions", "crunch").samples >= ENOUGH)
    prof.save("resumed.weft")
  end
end)

case("time in a C function is its caller's too", function()
  prof.lua.start()
  local function caller() work_in_c(10) end
  sample_until_seen(IS_JIT and "[C]" or "work_in_c", function() caller() end)
end)

case("functions of one name are kept apart", function()
  local source = "local function update() local x = 0 for i = 1, 1e6 do x = (x + i) % 13 end end\n"
    .. "update()"
  local compile = loadstring or load
  local first, second = compile(source, "@a/enemy.lua"), compile(source, "@b/player.lua")
  prof.lua.start()
  sample_until_seen("update", first)
  local places, deadline = {}, os.clock() + 10
  while not places["b/player.lua:1"] and os.clock() < deadline do
    second() frame()
    for _, found in ipairs(prof.read("functions", 1000)) do places[found.place] = found.name end
  end
  same(places["a/enemy.lua:1"], "update")
  same(places["b/player.lua:1"], "update")
end)

case("the host's hook gets every event that it would have", function()
  if IS_JIT then jit.off() jit.flush() end
  ---@return string others
  ---@return integer lines
  local function count_events()
    local seen = { call = 0, ["return"] = 0, line = 0, count = 0 }
    local function hook(event) seen[event] = seen[event] + 1 end
    debug.sethook(hook, "cr", 700001)
    for _ = 1, 300 do crunch(1e4) end
    debug.sethook(hook, "l")
    crunch(1e5)
    debug.sethook()
    return ("%d %d %d"):format(seen.call, seen["return"], seen.count), seen.line
  end
  local without, lines_without = count_events()
  prof.lua.start()
  -- With a hook on each line, LuaJIT is nearly always in its own C.
  sample_until_seen(IS_JIT and "[C]" or "crunch", function()
    local with, lines_with = count_events()
    same(with, without)
    -- Lua 5.3 repeats a line's event whenever a hook is set.
    local repeats, most_repeats = lines_with - lines_without, _VERSION == "Lua 5.3" and 1000 or 0
    assert(repeats >= 0 and repeats <= most_repeats, repeats)
  end)
end)

case("zones in coroutines stay right, and no sleep is cut short", function()
  prof.lua.start()
  local rounds = 0
  sample_until_seen("crunch", function()
    for _ = 1, 20 do
      local step = coroutine.wrap(function()
        prof.zone("task", function() crunch(1e4) coroutine.yield() crunch(1e4) end)
      end)
      step() assert(nap()) step()
      rounds = rounds + 1
    end
  end)
  same(row("zones", "task").count, rounds)
  same(prof.status().problems, 0)
end)

case("sampling follows the state to another thread", function()
  prof.lua.start()
  sample_until_seen("crunch", function()
    on_another_thread(function()
      local deadline = os.clock() + 0.15
      while os.clock() < deadline do
        _G.KEPT = {} -- an allocation that no compiler can leave out
        crunch(1e5)
      end
    end)
  end)
end)

case("explain names the function", function()
  prof.lua.start()
  local function find_path() for _ = 1, 5 do crunch(4e6) end end
  for _ = 1, 20 do in_zone("ai", function() crunch(10) end) frame() end
  in_zone("ai", function() find_path() end) frame() frame()
  holds(printed(function() prof.explain(20) end),
    "Lua samples were in crunch (functions.lua:6), called from find_path (functions.lua:")
end)
