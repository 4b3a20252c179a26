-- Zones and commands, on the scripted clock.

---@param name string
---@return table
local function zone(name)
  frame()
  return assert(row("zones", name), name .. " was never recorded")
end

case("a zone passes its arguments and results, and knows its line", function()
  local a, b, c = prof.zone("outer", function(x, y)
    spend(10) prof.push("inner") spend(20) prof.pop() prof.pop()
    return y, nil, x
  end, 1, 2)
  same(a, 2) same(b, nil) same(c, 1)
  same(zone("outer").total_ns, 30)
  same(zone("inner").total_ns, 20)
  holds(prof.read("problems")[1].place, "zones.lua:12")
  holds(select(2, pcall(function() prof.zone() end)), "zones.lua:19: bad argument #1 to 'zone'")
end)

case("an error ends the zones that it skips, and no others", function()
  prof.push("kept")
  local thrown = {}
  local _, cause = pcall(prof.zone, "scoped", function() prof.push("a") spend(10) error(thrown) end)
  same(cause, thrown)
  spend(100)
  same(select(2, xpcall(function() prof.push("b") spend(20) error("x", 0) end, string.upper)), "X")
  pcall(prof.push, "begun")
  pcall(error)
  spend(300)
  prof.pop() prof.pop()
  same(in_zone("host", function() prof.zone("caught", function() spend(5) error() end) end), false)
  for name, ns in pairs { kept = 430, scoped = 10, a = 10, b = 20, begun = 300, caught = 5 } do
    same(zone(name).total_ns, ns)
  end
  same(prof.status().problems, 0)
end)

case("a coroutine's zones are suspended with it", function()
  local walker = coroutine.create(function()
    prof.zone("walk", function() spend(1) same(coroutine.yield("first"), "again") spend(2) end)
  end)
  local talker = coroutine.wrap(function()
    prof.push("talk") spend(10) coroutine.yield() spend(20) prof.pop()
  end)
  prof.zone("scheduler", function()
    same(select(2, coroutine.resume(walker)), "first") spend(100)
    talker() spend(200)
    assert(coroutine.resume(walker, "again")) spend(400)
    talker() spend(800)
  end)
  same(zone("walk").total_ns, 3)
  same(zone("talk").total_ns, 30)
  same(zone("scheduler").self_ns, 1500)
  same(prof.status().problems, 0)
end)

case("a scheduler may be a coroutine itself, and another may fail", function()
  coroutine.wrap(function()
    local step = coroutine.wrap(function()
      prof.zone("task", function() for _ = 1, 3 do spend(1) coroutine.yield() end end)
    end)
    for _ = 1, 4 do step() spend(100) end
    coroutine.resume(coroutine.create(function()
      prof.zone("failing", function() spend(7) error() end)
    end))
    spend(100)
  end)()
  same(zone("task").total_ns, 3)
  same(zone("failing").total_ns, 7)
  same(prof.status().problems, 0)
end)

case("a coroutine that the host resumes, and that yields from C, keeps to its lane", function()
  local body = function()
    prof.zone("cutscene", function() for _ = 1, 9 do spend(3) wait() end end)
  end
  return coroutine.create(body), function()
    same(zone("cutscene").total_ns, IS_JIT and 3 or 27) -- LuaJIT's resumes from C are not seen
    same(zone("cutscene").count, 1)
    same(zone("physics").self_ns, 20 * 2000)
    same(zone("scripts").self_ns, IS_JIT and 24 or 0)
    same(prof.status().problems, 0)
  end
end)

case("so does one that fails", function()
  local body = function()
    prof.push("before") spend(3)
    prof.zone("cutscene", function() spend(4) error("boom") end)
  end
  return coroutine.create(body), function()
    same(zone("before").total_ns, 7)
    same(zone("cutscene").total_ns, 4)
    same(zone("physics").self_ns, 20 * 2000)
    same(prof.status().problems, 0)
  end
end)

case("coroutines that are dropped or left open never take the thread", function()
  for _ = 1, 300 do
    coroutine.wrap(function() prof.push("dropped") spend(1) wait() end)()
    in_zone("host", function() spend(10) end)
    collectgarbage("step", 100)
  end
  collectgarbage() collectgarbage() collectgarbage()
  same(zone("dropped").total_ns, 300)
  same(zone("host").total_ns, 3000)
end)

case("a coroutine may go on in another thread", function()
  local step = coroutine.wrap(function()
    prof.zone("roaming", function() spend(1) coroutine.yield() spend(2) coroutine.yield() end)
  end)
  step() spend(100) on_another_thread(step) spend(100) step()
  same(zone("roaming").total_ns, 3)
  same(prof.status().problems, 0)
end)

if not IS_JIT then
  case("a copy of coroutine.yield is followed too", function()
    local yield = coroutine.yield
    local step = coroutine.wrap(function() prof.zone("task", function() yield() spend(1) end) end)
    step() spend(100) step()
    same(zone("task").total_ns, 1)
  end)

  case("a count hook fires as often beside zones in coroutines", function()
    ---@param begin function
    ---@return integer
    local function count_hooks(begin)
      local fired = 0
      local function hook() fired = fired + 1 end
      local thread = coroutine.create(function() begin("x") while true do wait() end end)
      debug.sethook(thread, hook, "", 500)
      debug.sethook(hook, "", 500)
      for _ = 1, 2000 do coroutine.resume(thread) end
      same(debug.gethook(), hook)
      debug.sethook()
      return fired
    end
    local without, with = count_hooks(type), count_hooks(prof.push)
    assert(without > 20 and math.abs(with - without) <= 1, with .. " against " .. without)
  end)

  case("a scheduler that preempts from a hook still makes progress", function()
    local sum, turns = 0, 0
    local thread = coroutine.create(function()
      prof.push("loop") for i = 1, 5000 do sum = sum + i end prof.pop()
    end)
    preempt(thread, 1000)
    while coroutine.resume(thread) do turns = turns + 1 end
    same(sum, 12502500)
    assert(turns > 5 and turns < 30, turns)
  end)
end

case("commands take and give whole numbers", function()
  for _ = 1, 3 do prof.zone("a", function() prof.label(7) spend(2 ^ 33) end) frame() end
  same(prof.read("zones", 2)[1].count, 2)
  same(row("zones", "a").total_ns, 3 * 2 ^ 33)
  local texts = {}
  for _, mark in ipairs(prof.read("marks")) do texts[mark.text] = true end
  assert(texts["7"])
  holds(select(2, pcall(prof.explain, 1.5)), "integer")
  holds(printed(function() prof.report("zones") end), "lua")
  same(type(prof.causes().verdict), "string")
end)

case("presets are saved, read back and refused", function()
  prof.show("bars") prof.set("opacity", 0.25) prof.preset.save("mine")
  prof.show("timeline") prof.set("opacity", 1) prof.preset.load("mine")
  same(prof.get("view"), "bars")
  for text, cause in pairs {
    ["{ version = 99 }"] = "version 99, from a newer Weft",
    ["{ version = (function() while true do end end)() }"] = "cannot call a function",
    ["{ version = bars }"] = "bars means nothing here",
    ["return { version = 1,\n opacity = 'x' }"] = "bad.lua:2:",
    ["\27Lua"] = "bad.lua:",
  } do
    write_file("user/presets/bad.lua", text)
    holds(select(2, pcall(prof.preset.load, "bad")), cause)
  end
end)
