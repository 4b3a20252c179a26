-- What the cases share. Like them, it is written for every version of Lua.
CASES = {}
IS_JIT = jit ~= nil

---@param name string
---@param body function
function case(name, body)
  CASES[#CASES + 1] = name
  CASES[#CASES + 1] = body
end

---@param actual any
---@param expected any
function same(actual, expected)
  if actual ~= expected then
    error(("%s is not %s"):format(tostring(actual), tostring(expected)), 2)
  end
end

---@param text string
---@param part string
function holds(text, part)
  if not tostring(text):find(part, 1, true) then
    error(("%q lacks %q"):format(tostring(text), part), 2)
  end
end

--- The row of a report that has this name, or nil.
---@param report string
---@param name string
---@return table?
function row(report, name)
  for _, found in ipairs(prof.read(report, 1000)) do
    if found.name == name then
      return found
    end
  end
end

--- What a function prints.
---@param body function
---@return string
function printed(body)
  local real, lines = print, {}
  print = function(text)
    lines[#lines + 1] = text
  end
  body()
  print = real
  return table.concat(lines, "\n")
end

---@param path string
---@param text string
function write_file(path, text)
  local file = assert(io.open(path, "wb"))
  file:write(text)
  file:close()
end
