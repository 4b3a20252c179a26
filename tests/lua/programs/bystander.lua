-- Never uses `prof`, and prints what it can see of Lua. That must be the same with Weft as without.

---@param ... any
local function show(...)
  local parts = {}
  for i = 1, select("#", ...) do
    parts[i] = tostring((select(i, ...))):gsub("0x%x+", "ADDRESS")
  end
  print(table.concat(parts, " | "))
end

case("errors keep their places", function()
  for level = 0, 4 do
    show(pcall(error, "direct", level))
    show(pcall(function() error("inside", level) end))
    show(xpcall(function() error("handled", level) end, debug.traceback))
    show(pcall(coroutine.wrap(function() error("wrapped", level) end)))
  end
  show(pcall(function() pcall() end))
  show(pcall(function() xpcall(print) end))
  show(pcall(function() coroutine.resume(3) end))
  show(pcall(function() coroutine.yield() end))
  show(pcall(pcall, pcall, error))
  show(pcall(select, 2, 1, nil, 3, nil))
  show(xpcall(function(...) return ... end, print, 1, nil, 3))
  show(xpcall(error, error))
end)

case("calls nest as deeply", function()
  local depth = 0
  local function protect()
    depth = depth + 1
    pcall(protect)
  end
  protect()
  show(depth)
  depth = 0
  local function resume()
    depth = depth + 1
    if depth < 500 then
      coroutine.resume(coroutine.create(resume))
    end
  end
  resume()
  show(depth)
end)

case("a suspended coroutine looks the same", function()
  local coroutines = {
    coroutine.create(function() coroutine.yield() end),
    coroutine.create(function() return pcall(function() coroutine.yield(1) error("late") end) end),
    coroutine.create(function() return xpcall(function() return coroutine.yield() end, type) end),
  }
  for _, thread in ipairs(coroutines) do
    show(coroutine.resume(thread))
    show(debug.traceback(thread), debug.gethook(thread))
    show(coroutine.resume(thread, "a", "b"))
  end
end)

case("the standard library has the same members", function()
  for _, library in ipairs { _G, coroutine } do
    local members = {}
    for name, value in pairs(library) do
      local about = type(value) == "function" and debug.getinfo(value) or {}
      members[#members + 1] = name ~= "prof" and ("%s %s %s"):format(name,
        tostring(about.what), tostring(about.nups)) or nil
    end
    table.sort(members)
    show(table.concat(members, ","), debug.gethook(), getmetatable(library))
  end
end)
