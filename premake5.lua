-- The one description of the build. The Makefile runs it, and generates build/gen first.
newoption { trigger = "build-dir", value = "DIR", description = "Where the build goes" }
newoption { trigger = "no-profiler", description = "Build the game without Weft" }
newoption { trigger = "no-zstd", description = "Store captures uncompressed" }
newoption { trigger = "no-libdw", description = "Name only exported functions in call stacks" }
newoption { trigger = "no-zlib", description = "Store the data in HTML files uncompressed" }
newoption { trigger = "no-microhttpd", description = "Leave out serving the web viewer" }
newoption { trigger = "no-glfw", description = "Leave out the kit's back end for GLFW" }
newoption { trigger = "no-run", description = "Leave out the library that `weft run` preloads" }
newoption { trigger = "no-werror", description = "Do not stop at a compiler's warning" }
newoption { trigger = "lua", value = "NAME", description = "Linux: the name of Lua's library" }
newoption { trigger = "includes", value = "A:B", description = "Linux: folders of headers" }
newoption { trigger = "libdirs", value = "A:B", description = "Linux: folders of libraries" }
newoption { trigger = "lto", description = "Optimise at link time" }
newoption { trigger = "libraries", value = "DIR", description = "Windows: has include and lib" }

local windows = os.target() == "windows"
local msvc = (_ACTION or ""):sub(1, 2) == "vs"
local build_dir = _OPTIONS["build-dir"] or ("build/" .. os.target())
local with_profiler = not _OPTIONS["no-profiler"]
local with_zstd = not _OPTIONS["no-zstd"]
local with_zlib = not _OPTIONS["no-zlib"]
local with_microhttpd = not _OPTIONS["no-microhttpd"]
local profiler = "modules/profiler/"
-- Apart from the static library, or the linker would take the shared one for both.
local shared_dir = build_dir .. "/bin/%{cfg.buildcfg}/shared"

workspace "weft"
  configurations(windows and { "debug", "release" } or { "debug", "release", "asan", "tsan" })
  location(build_dir)
  targetdir(build_dir .. "/bin/%{cfg.buildcfg}")
  language "C"
  cdialect "C11"
  symbols "On"
  includedirs { ".", profiler, profiler .. "include", "build/gen", "build/gen/glad/include" }
  defines "WEFT_WITH_VIEWER"
  defines(with_zstd and { "WEFT_WITH_ZSTD" } or {})
  defines(with_zlib and { "WEFT_WITH_ZLIB" } or {})
  defines(with_microhttpd and { "WEFT_WITH_MICROHTTPD" } or {})
  defines((windows or _OPTIONS["no-libdw"]) and {} or { "WEFT_WITH_LIBDW" })
  filter "configurations:release"
    optimize "On"
    defines "NDEBUG"
  filter "configurations:debug"
    defines "WEFT_ASSERTS"
  filter "configurations:asan"
    defines "WEFT_ASSERTS"
    optimize "Debug"
    sanitize { "Address", "UndefinedBehavior" }
    buildoptions { "-fno-sanitize-recover=undefined", "-fno-omit-frame-pointer" }
  filter "configurations:tsan"
    defines "WEFT_ASSERTS"
    optimize "Debug"
    sanitize "Thread"
  filter "system:linux"
    pic "On"
    defines "_GNU_SOURCE"
    -- The Makefile gives these from pkg-config; the defaults are Debian's.
    for folder in (_OPTIONS.includes or "/usr/include/SDL2:/usr/include/lua5.4"):gmatch "[^:]+" do
      buildoptions("-isystem " .. folder)
    end
    for folder in (_OPTIONS.libdirs or ""):gmatch "[^:]+" do
      libdirs(folder)
    end
  filter {}
  if msvc then
    architecture "x86_64"
    startproject "weft-game"
    editandcontinue "Off"
    -- Under _UNICODE, getopt.h would take wide arguments.
    characterset "MBCS"
    -- zlib's DLL is handed file descriptors, so every configuration must share its C library.
    runtime "Release"
    -- With no PDB of its own, the library named weft cannot clash with the command.
    debugformat "c7"
    -- As much as MinGW gives, which is twice the default.
    linkoptions "/STACK:0x200000"
    linktimeoptimization(_OPTIONS.lto and "On" or "Off")
    -- /GT stops a thread-local's address from being kept across a fiber switch.
    buildoptions { "/experimental:c11atomics", "/GT", "/utf-8" }
    defines { "_CRT_SECURE_NO_WARNINGS", "_USE_MATH_DEFINES" }
  else
    warnings "Extra"
    fatalwarnings(_OPTIONS["no-werror"] and {} or { "All" })
    buildoptions(_OPTIONS.lto and { "-flto" } or {})
    linkoptions(_OPTIONS.lto and { "-flto", "-O2" } or {})
  end
  if windows then
    defines { "_WIN32_WINNT=0x0A00", "WIN32_LEAN_AND_MEAN", "SDL_MAIN_HANDLED" }
    defines "ENGINE_WITH_D3D11"
    local libraries = path.getabsolute(_OPTIONS.libraries or "build/libraries")
    for _, folder in ipairs { libraries .. "/include", libraries .. "/include/SDL2" } do
      if msvc then
        externalincludedirs(folder)
      else
        buildoptions(("-isystem %q"):format(folder))
      end
    end
    libdirs(libraries .. "/lib")
    linkoptions(msvc and {} or { "-static" })
    -- Wine's dbghelp reads no later DWARF.
    buildoptions(msvc and {} or { "-gdwarf-4", "-D_FILE_OFFSET_BITS=64" })
  end

dofile(profiler .. "weft.lua")
local sources = weft.sources
local system_needs = windows and {} or { "m", "pthread" }
local lua_library = windows and "lua" or _OPTIONS.lua or "lua5.4"

-- The library. Only the static one has the `prof` table, so that neither needs Lua to link.
local library = weft.core
local library_needs = table.join(system_needs, with_zstd and { "zstd" } or {},
  with_zlib and { "z" } or {}, with_microhttpd and { windows and "ws2_32" or "dl" } or {})

-- What other profilers' marks need. Only Jolt's hooks are apart, since their names are not Weft's.
local function add_compat()
  sources(profiler, { "compat" })
  removefiles(profiler .. "compat/hooks/**")
end

project "weft-compat"
  kind "StaticLib"
  buildoptions(windows and {} or { "-fno-plt" })
  sources(profiler, { "compat/hooks" })

project "weft-static"
  kind "StaticLib"
  targetname "weft"
  visibility "Hidden"
  -- So that a program's linker can leave out each function that it does not call.
  buildoptions(windows and {} or { "-ffunction-sections", "-fdata-sections" })
  sources(profiler, library)
  sources(profiler, weft.viewer)
  files "build/gen/viewer_embedded.c"
  sources(profiler, weft.scripting)
  add_compat()

project "weft-shared"
  kind "SharedLib"
  targetname "weft"
  targetdir(shared_dir)
  visibility "Hidden"
  defines "WEFT_BUILD_SHARED"
  sources(profiler, library)
  sources(profiler, weft.viewer)
  files "build/gen/viewer_embedded.c"
  add_compat()
  links(library_needs)
  if not windows then
    linkoptions { "-Wl,-z,defs", "-Wl,-soname,libweft.so.2" }
    postbuildcommands "ln -sf libweft.so $(TARGET).2"
  end

local function use_weft()
  links "weft-static"
  links(library_needs)
end

-- The manifest makes UTF-8 the code page of a Windows program.
local function use_utf8()
  if msvc then
    files "engine/platform/game.manifest"
  elseif windows then
    linkoptions(("%q"):format(path.getabsolute("build/gen/manifest.o")))
  end
end

-- Apart from the library, which needs neither json-c nor the formats that it never writes.
project "weft-formats"
  kind "StaticLib"
  sources(profiler, { "formats", "playtest" })
  removefiles(profiler .. "formats/html/**")

project "weft"
  kind "ConsoleApp"
  sources(profiler, { "cli" })
  files(windows and {} or { profiler .. "run/obstacle_linux.c" })
  links "weft-formats"
  use_weft()
  use_utf8()
  links { "json-c", "z", lua_library }
  links(msvc and { "getopt" } or {})

-- The engine and the game. Without the profiler, they still use its files, threads, text and Lua.
project "weft-base"
  kind "StaticLib"
  sources(profiler, { "base", "lua" })

project "weft-console"
  kind "StaticLib"
  includedirs "modules"
  sources("modules/", { "console", "font" })
  files "build/gen/font_embedded.c"
  buildoptions(windows and {} or { "-fno-omit-frame-pointer" })

-- A program links only the back ends that it calls. An installed kit includes the console.
project "weft-kit"
  kind "StaticLib"
  includedirs "modules"
  visibility "Hidden"
  sources(profiler, { "kit" })
  removefiles(_OPTIONS["no-glfw"] and { profiler .. "kit/kit_glfw.c" } or {})
  if msvc then
    for name, header in pairs { glfw = "GLFW/glfw3.h", vulkan = "vulkan/vulkan_core.h" } do
      if not os.isfile((_OPTIONS.libraries or "build/libraries") .. "/include/" .. header) then
        print(("The kit does without its %s back end, since there is no %s."):format(name, header))
        removefiles(profiler .. "kit/kit_" .. name .. ".c")
      end
    end
  elseif windows then
    buildoptions "-idirafter /usr/include" -- GLFW's and Vulkan's headers serve every system
  end

local function use_kit()
  includedirs "modules"
  links { "weft-kit", "weft-console" }
  use_weft()
  links(lua_library)
end

-- What `weft run` preloads. It exports only its hooks, and has its own Lua and stb, since a game
-- often has other versions of those.
if not windows and not _OPTIONS["no-run"] then
  project "weft-run"
    kind "SharedLib"
    targetdir(build_dir .. "/bin/%{cfg.buildcfg}/run")
    includedirs "modules"
    visibility "Hidden"
    sources(profiler, { "run" })
    buildoptions "-ftls-model=initial-exec" -- each of the program's locks reads a thread-local
    links { "weft-kit", "weft-console" }
    use_weft()
    links { ":lib" .. lua_library .. ".a", "third-party", "dl" }
    linkoptions "-Wl,-z,defs,-z,now,-z,nodelete,-Bsymbolic,--exclude-libs,ALL,--gc-sections"
    local layers = "$(TARGETDIR)/vulkan/implicit_layer.d"
    local manifest = path.getabsolute(profiler .. "run/weft-run.json")
    postbuildcommands(("install -Dm644 -t %s %q"):format(layers, manifest))
end

local function allow_profiling()
  includedirs "modules"
  -- Stack samples follow frame pointers.
  buildoptions(windows and {} or { "-fno-omit-frame-pointer" })
  if with_profiler then
    defines { "ENGINE_TRACE_BINDING", "GAME_WITH_PROFILER" }
    includedirs { profiler .. "plugin" }
  end
end

local function use_jobs()
  allow_profiling()
  links "engine-jobs"
  if with_profiler then
    use_weft()
  else
    links "weft-base"
  end
  use_utf8()
  links(windows and {} or { ":libboost_context.a", "m", "pthread" })
end

local function use_engine()
  links { "engine" }
  links(with_profiler and { "weft-kit" } or {})
  links { "weft-console", "third-party" }
  use_jobs()
  links { "SDL2", lua_library }
  if windows then
    links { "d3d11", "d3dcompiler", "dxguid" }
    links { "gdi32", "imm32", "ole32", "oleaut32", "setupapi", "uuid", "version", "winmm" } -- SDL's
  else
    links "dl"
  end
end

local function use_game()
  links "game"
  use_engine()
end

project "third-party"
  kind "StaticLib"
  warnings "Off"
  files { "build/gen/glad/src/gl.c", "engine/stb.c" }

-- The job system needs no SDL or Lua, so that it cross-builds alone.
project "engine-jobs"
  kind "StaticLib"
  sources("engine/", { "core", "jobs" })
  allow_profiling()

project "engine"
  kind "StaticLib"
  sources("engine/", { "platform", "render", "script", "host" })
  files { "build/gen/engine_embedded.c", not windows and "build/gen/engine_spirv.c" or nil }
  allow_profiling()

project "game"
  kind "StaticLib"
  sources("", { "game" })
  removefiles "game/main.c"
  allow_profiling()

project "weft-game"
  kind "ConsoleApp"
  files "game/main.c"
  if with_profiler then
    sources(profiler, { "plugin" })
  end
  use_game()

-- The tests use POSIX threads and more, so on Windows they need MinGW, and a header for the rest.
local function allow_posix()
  if windows then
    buildoptions(("-include %q"):format(path.getabsolute("tests/windows/posix.h")))
  end
end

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
      sources(folder, { "/support" })
      allow_posix()
      allow_profiling()
  end
  for _, file in ipairs(os.matchfiles(folder .. "/**.c")) do
    if path.getname(file):sub(1, #prefix) == prefix and weft.is_for_this_system(file) then
      project(path.getbasename(file))
        kind "ConsoleApp"
        files(file)
        links(has_support and { support } or {})
        link(file)
        links(file:find("d3d") and { "d3d11", "d3d12", "d3dcompiler", "dxguid" } or {})
        if prefix == "test_" then
          links { "cmocka", "pthread" }
          allow_posix()
        end
    end
  end
end

programs(profiler .. "examples", "example_", function(file)
  use_weft()
  local drivers = { gl = { "EGL", "GL" }, vulkan = { "vulkan" }, cuda = { "dl" } }
  links(drivers[file:match("example_(%a+)_linux")] or {})
end)

if not msvc then
  programs("tests/engine", "test_", function(file)
    (file:find("/jobs/") and use_jobs or use_engine)()
  end)
  programs("tests/console", "test_", function()
    includedirs "modules"
    links { "weft-console", "weft-base", lua_library }
    links(system_needs)
  end)
  programs("tests/game", "test_", use_game)
  programs("tests/kit", "test_", function(file)
    links "profiler-support"
    use_kit()
    use_utf8()
    links(file:find("sdl") and { "SDL2" } or {})
  end)
  programs("tests/profiler", "test_", function(file)
    links(file:find("/formats/") and { "weft-formats" } or {})
    use_weft()
    use_utf8()
    links(lua_library)
  end)
  programs("tests/gpu", "test_", function()
    links "profiler-support"
    use_engine()
    links(windows and {} or { "EGL", "GL", "vulkan" })
  end)
end

if not msvc then
  project "victim"
    kind "ConsoleApp"
    language(windows and "C" or "C++")
    sources("", { "tests/blackbox" })
    files(windows and {} or { "tests/blackbox/victim_exceptions.cpp" })
    use_weft()
    use_utf8()
    links "pthread"
    buildoptions(windows and { "-gdwarf-4" } or {})
end

if not windows then
  programs("tests/bench", "bench_", use_weft)
  programs("tests/cli", "test_", function()
    links "profiler-support"
    use_weft()
    use_utf8()
    links(lua_library)
  end)

  project "shared_bench_zones"
    kind "ConsoleApp"
    targetdir(shared_dir)
    files "tests/bench/bench_zones.c"
    links { "bench-support", "weft-shared", "m", "pthread" }

  project "reference"
    kind "ConsoleApp"
    files "scripts/reference.c"
    use_weft()
    links(lua_library)

  project "slowed-game"
    kind "ConsoleApp"
    files { "game/main.c", "tests/bench/slowed_game.c" }
    sources(profiler, { "plugin" })
    linkoptions "-Wl,--wrap=job_parallel_for"
    use_game()

  project "scenarios"
    kind "ConsoleApp"
    language "C++"
    cppdialect "C++20"
    files { "tests/scenarios/*.c", "tests/scenarios/*.cpp" }
    buildoptions "-Wno-missing-field-initializers"
    use_weft()

  project "timed-game"
    kind "ConsoleApp"
    files { "game/main.c", "tests/bench/timed_game.c" }
    sources(profiler, { "plugin" })
    for line in io.lines "tests/bench/timed_game.c" do
      local name = line:match "^WRAPPED%(([%w_]+)" or line:match "^TIMED.-(weft_[%w_]+), %("
      linkoptions(name and { "-Wl,--wrap=" .. name } or {})
    end
    links "bench-support"
    use_game()

  project "soak-game"
    kind "ConsoleApp"
    files "tests/soak/soak_game.c"
    sources(profiler, { "plugin" })
    use_game()
end
