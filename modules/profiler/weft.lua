-- Weft as a project of another premake workspace. It works under premake5 and premake4.
--   dofile "weft/modules/profiler/weft.lua"
--   weft.project()
--   project "game"
--     weft.use()
local here = os.getcwd() .. "/"
local windows = (os.target or os.get)() == "windows"
local msvc = (_ACTION or ""):sub(1, 2) == "vs"
local needs = windows and {} or { "m", "pthread" }

weft = {}

-- The folders that need only the C library and threads.
weft.core =
  { "base", "record", "history", "query", "explain", "recording", "reports", "session", "gpu",
    "system", "capture", "saving", "blackbox", "ui", "overlay" }
-- Those of the web viewer, which also needs its generated page.
weft.viewer = { "formats/html", "remote" }
-- Those of the `prof` table, which need Lua.
weft.scripting = { "lua", "script" }

--- A file that ends in _win32.c is for Windows alone, and one in _posix.c or _linux.c is not.
---@param file string
---@return boolean
function weft.is_for_this_system(file)
  local system = file:match("_(%w+)%.c$")
  if windows then
    return system ~= "posix" and system ~= "linux"
  end
  return system ~= "win32"
end

--- Adds to the current project the sources under each folder that are for this system.
---@param root string
---@param folders string[]
function weft.sources(root, folders)
  for _, folder in ipairs(folders) do
    files(root .. folder .. "/**.h")
    for _, file in ipairs(os.matchfiles(root .. folder .. "/**.c")) do
      files(weft.is_for_this_system(file) and { file } or {})
    end
  end
end

--- Declares the static library "weft". `zstd` compresses captures. `lua` is the folder of
--- Lua's headers, and adds the `prof` table. `libdw` needs its headers, and lets call stacks
--- name more than the exported functions. `viewer` is the path of viewer_embedded.c, from
--- `make generate`, and adds the web viewer: `zlib` compresses its files, and `microhttpd`
--- serves it.
---@param options? { zstd: boolean?, lua: string?, libdw: boolean?,
---  viewer: string?, zlib: boolean?, microhttpd: boolean? }
function weft.project(options)
  options = options or {}
  project "weft"
    kind "StaticLib"
    language "C"
    includedirs { here, here .. "include", options.lua }
    weft.sources(here, weft.core)
    weft.sources(here, options.lua and weft.scripting or {})
    if options.viewer then
      weft.sources(here, weft.viewer)
      files(options.viewer)
      defines "WEFT_WITH_VIEWER"
    end
    defines(options.zlib and { "WEFT_WITH_ZLIB" } or {})
    defines(options.microhttpd and { "WEFT_WITH_MICROHTTPD" } or {})
    defines(options.zstd and { "WEFT_WITH_ZSTD" } or {})
    defines(options.libdw and { "WEFT_WITH_LIBDW" } or {})
    defines(windows and { "_CRT_SECURE_NO_WARNINGS" } or { "_GNU_SOURCE" })
    buildoptions(msvc and { "/std:c11", "/experimental:c11atomics", "/GT", "/utf-8" } or {})
    buildoptions(msvc and {} or { "-std=c11", windows and "" or "-fPIC" })
  needs = table.join(needs, options.zstd and { "zstd" } or {}, options.zlib and { "z" } or {},
    windows and options.microhttpd and { "ws2_32" } or {})
end

--- Lets the current project include and link Weft.
function weft.use()
  includedirs(here .. "include")
  links "weft"
  links(needs)
end
