-- Lets premake4, the version that Debian packages, read premake5.lua.
-- A verb or value that is not translated here is an error, never ignored.
local set_configuration, open_project, set_targetdir = configuration, project, targetdir
local active_terms = {}

---@param value string|string[]
---@return string[]
local function as_list(value)
  return type(value) == "table" and value or { value }
end

--- Defines a premake5 verb that hands each value's translation to premake4 verbs.
---@param verb string
---@param translations table<string, string>
---@param targets function[]
local function translate(verb, translations, targets)
  _G[verb] = function(values)
    for _, value in ipairs(as_list(values)) do
      local translated = translations[value]
        or error(verb .. " '" .. value .. "' is not in premake4.lua", 2)
      for _, target in ipairs(targets) do
        target(translated)
      end
    end
  end
end

workspace, removefiles, os.target = solution, excludes, os.get

---@param name string
function project(name)
  active_terms = {}
  return open_project(name)
end

---@param conditions string|string[]
function filter(conditions)
  local known = { configurations = true, system = true, options = true }
  active_terms = {}
  for i, condition in ipairs(as_list(conditions)) do
    local key, value = condition:match("^(%a+):(.*)$")
    if not known[key] then
      error("filter '" .. condition .. "' is not in premake4.lua", 2)
    end
    active_terms[i] = value
  end
  set_configuration(active_terms)
end

---@param directory string may hold the token %{cfg.buildcfg}
function targetdir(directory)
  for _, name in ipairs(solution().configurations) do
    set_configuration(table.join(active_terms, { name }))
    set_targetdir((directory:gsub("%%{cfg%.buildcfg}", name)))
  end
  set_configuration(active_terms)
end

local compile, both = { buildoptions }, { buildoptions, linkoptions }
-- premake4 gives C and C++ the same options, so make chooses by the source's name.
translate("cdialect", { C11 = "$(if $(filter %.c,$<),-std=c11)" }, compile)
translate("cppdialect", { ["C++20"] = "$(if $(filter %.cpp,$<),-std=c++20)" }, compile)
translate("warnings", { Extra = "-Wall -Wextra", Off = "-w" }, compile)
translate("fatalwarnings", { All = "-Werror" }, compile)
translate("optimize", { Debug = "-Og", On = "-O2", Speed = "-O3" }, compile)
translate("pic", { On = "-fPIC" }, compile)
translate("visibility", { Hidden = "-fvisibility=hidden" }, compile)
translate("symbols", { On = "Symbols" }, { flags })
translate("sanitize", {
  Address = "-fsanitize=address",
  Thread = "-fsanitize=thread",
  UndefinedBehavior = "-fsanitize=undefined",
}, both)

dofile "premake5.lua"

-- premake5 lets a program find the shared libraries beside it without being asked.
solution(solution().name)
configuration "linux"
linkoptions "-Wl,-rpath,'$$ORIGIN'"
