-- Runs each line of examples.lua, in order, and then again those that failed, since one may read
-- what a later one writes.
local failed, count = {}, 0

--- As the console does, takes an expression or a statement.
---@param line string
---@return function
local function compile(line)
  return load("return " .. line, line) or assert(load(line, line))
end

for line in io.lines("examples.lua") do
  count = count + 1
  if not pcall(compile(line)) then
    failed[#failed + 1] = line
  end
end
assert(count > 40, "there are too few examples")
for _, line in ipairs(failed) do
  compile(line)()
end
