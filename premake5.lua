-- The one description of the build. The Makefile runs it, and generates build/gen first.
newoption { trigger = "build-dir", value = "DIR", description = "Where the build goes" }
newoption { trigger = "no-profiler", description = "Build the game without Weft" }
newoption { trigger = "lto", description = "Optimise at link time" }

local build_dir = _OPTIONS["build-dir"] or ("build/" .. os.target())
local with_profiler = not _OPTIONS["no-profiler"]
local profiler = "modules/profiler/"

workspace "weft"
  configurations { "debug", "release", "asan", "tsan" }
  location(build_dir)
  targetdir(build_dir .. "/bin/%{cfg.buildcfg}")
  language "C"
  cdialect "C11"
  warnings "Extra"
  fatalwarnings "All"
  symbols "On"
  includedirs { ".", profiler, profiler .. "include", "build/gen", "build/gen/glad/include" }
  filter "configurations:release"
    optimize "On"
    defines "NDEBUG"
  filter "configurations:asan"
    optimize "Debug"
    sanitize { "Address", "UndefinedBehavior" }
    buildoptions { "-fno-sanitize-recover=undefined", "-fno-omit-frame-pointer" }
  filter "configurations:tsan"
    optimize "Debug"
    sanitize "Thread"
  filter "system:linux"
    pic "On"
    defines "_GNU_SOURCE"
    buildoptions { "-isystem /usr/include/SDL2", "-isystem /usr/include/lua5.4" }
  filter "options:lto"
    buildoptions "-flto"
    linkoptions { "-flto", "-O2" }
  filter {}

--- Adds the C files under each folder, less those written for another system.
---@param root string
---@param folders string[]
local function sources(root, folders)
  for _, folder in ipairs(folders) do
    files { root .. folder .. "/**.c", root .. folder .. "/**.h" }
    filter "system:not windows"
      removefiles(root .. folder .. "/**_win32.c")
    filter "system:windows"
      removefiles(root .. folder .. "/**_posix.c")
    filter {}
  end
end

--- Makes the current project a program on top of the engine.
local function use_engine()
  links { "engine", "third-party", "SDL2", "lua5.4", "stb", ":libboost_context.a" }
  links { "m", "pthread", "dl" }
end

project "third-party"
  kind "StaticLib"
  warnings "Off"
  files "build/gen/glad/src/gl.c"

project "engine"
  kind "StaticLib"
  sources("", { "engine" })
  files "build/gen/engine_embedded.c"

if os.isfile "game/main.c" then
project "game"
  kind "StaticLib"
  sources("", { "game" })
  removefiles "game/main.c"

project "weft-game"
  kind "ConsoleApp"
  files "game/main.c"
  links "game"
  use_engine()
end

--- Makes a cmocka program of each test_*.c under a folder.
---@param folder string
---@param link function
local function tests(folder, link)
  for _, file in ipairs(os.matchfiles(folder .. "/**test_*.c")) do
    project(path.getbasename(file))
      kind "ConsoleApp"
      files { file, folder .. "/support/*.c" }
      link()
      links "cmocka"
  end
end

tests("tests/engine", use_engine)
tests("tests/game", function() links "game"; use_engine() end)
