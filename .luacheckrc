std = "lua54"
max_line_length = 100
exclude_files = { "build", "tests/**/fixtures" }

-- Premake's verbs are globals, and the adapter defines more.
files["premake*.lua"] = { ignore = { "11[123]", "12[12]", "14[23]" } }
files["modules/profiler/weft.lua"] = files["premake*.lua"]
files["assets"] = { read_globals = { "game", "prof", "bind", "help" } }
-- Cases for every version of Lua, whose host and helpers.lua define the rest.
files["tests/lua/programs"] = {
  std = "max",
  read_globals = { "prof", "at", "spend", "frame", "wait", "in_zone", "work_in_c", "nap", "preempt",
    "on_another_thread" },
  globals = { "CASES", "IS_JIT", "Late", "case", "same", "holds", "row", "printed", "write_file",
    "print" },
}
