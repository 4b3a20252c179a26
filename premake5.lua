-- The one description of the build. The Makefile runs it, and generates build/gen first.
newoption { trigger = "build-dir", value = "DIR", description = "Where the build goes" }
newoption { trigger = "no-profiler", description = "Build the game without Weft" }
newoption { trigger = "no-zstd", description = "Store captures uncompressed" }
newoption { trigger = "lto", description = "Optimise at link time" }

local build_dir = _OPTIONS["build-dir"] or ("build/" .. os.target())
local with_profiler = not _OPTIONS["no-profiler"]
local with_zstd = not _OPTIONS["no-zstd"]
local profiler = "modules/profiler/"
-- Apart from the static library, or the linker would take the shared one for both.
local shared_dir = build_dir .. "/bin/%{cfg.buildcfg}/shared"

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
  defines(with_zstd and { "WEFT_WITH_ZSTD" } or {})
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

-- The library. Only the static one has the `prof` table, so that neither needs Lua to link.
local library = { "base", "record", "history", "query", "gpu", "session", "overlay", "capture" }
local library_needs = { "m", "pthread", with_zstd and "zstd" or nil }

project "weft-static"
  kind "StaticLib"
  targetname "weft"
  visibility "Hidden"
  sources(profiler, library)
  sources(profiler, { "script" })

project "weft-shared"
  kind "SharedLib"
  targetname "weft"
  targetdir(shared_dir)
  visibility "Hidden"
  defines "WEFT_BUILD_SHARED"
  sources(profiler, library)
  links(library_needs)
  linkoptions "-Wl,-z,defs"

local function use_weft()
  links "weft-static"
  links(library_needs)
end

project "weft"
  kind "ConsoleApp"
  sources(profiler, { "cli" })
  use_weft()
  links { "json-c", "z" }

-- The engine and the game.
local function bind_trace_marks()
  if with_profiler then
    defines { "ENGINE_TRACE_BINDING", "GAME_WITH_PROFILER" }
    includedirs { profiler .. "plugin" }
  end
end

local function use_jobs()
  bind_trace_marks()
  links "engine-jobs"
  if with_profiler then
    use_weft()
  end
  links { ":libboost_context.a", "m", "pthread" }
end

local function use_engine()
  links { "engine", "third-party" }
  use_jobs()
  links { "SDL2", "lua5.4", "stb", "dl" }
end

local function use_game()
  links "game"
  use_engine()
end

project "third-party"
  kind "StaticLib"
  warnings "Off"
  files "build/gen/glad/src/gl.c"

-- The job system needs no SDL or Lua, so that it cross-builds alone.
project "engine-jobs"
  kind "StaticLib"
  sources("engine/", { "core", "jobs" })
  bind_trace_marks()

project "engine"
  kind "StaticLib"
  sources("engine/", { "platform", "render", "script", "console", "host" })
  files "build/gen/engine_embedded.c"
  bind_trace_marks()

project "game"
  kind "StaticLib"
  sources("", { "game" })
  removefiles "game/main.c"
  bind_trace_marks()

project "weft-game"
  kind "ConsoleApp"
  files "game/main.c"
  if with_profiler then
    sources(profiler, { "plugin" })
  end
  use_game()

--- Makes a program of each file under a folder whose name starts with `prefix`.
--- The files in the folder's support/ go into a library that they all link.
---@param folder string
---@param prefix string
---@param link fun(file: string)
local function programs(folder, prefix, link)
  local support = path.getname(folder) .. "-support"
  local has_support = #os.matchfiles(folder .. "/support/*.c") > 0
  if has_support then
    project(support)
      kind "StaticLib"
      files(folder .. "/support/*.c")
      bind_trace_marks()
  end
  for _, file in ipairs(os.matchfiles(folder .. "/**.c")) do
    if path.getname(file):sub(1, #prefix) == prefix then
      project(path.getbasename(file))
        kind "ConsoleApp"
        files(file)
        links(has_support and { support } or {})
        link(file)
        links(prefix == "test_" and { "cmocka" } or {})
    end
  end
end

programs("tests/engine", "test_", function(file)
  (file:find("/jobs/") and use_jobs or use_engine)()
end)
programs("tests/game", "test_", use_game)
programs("tests/profiler", "test_", function() use_weft(); links "lua5.4" end)
programs("tests/bench", "bench_", use_weft)
programs(profiler .. "examples", "example_", use_weft)

project "shared_bench_zones"
  kind "ConsoleApp"
  targetdir(shared_dir)
  files "tests/bench/bench_zones.c"
  links { "bench-support", "weft-shared", "m", "pthread" }
