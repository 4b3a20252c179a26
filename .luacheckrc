std = "lua54"
max_line_length = 100
exclude_files = { "build", "tests/**/fixtures" }

-- Premake's verbs are globals, and the adapter defines more.
files["premake*.lua"] = { ignore = { "11[123]", "12[12]", "14[23]" } }
files["modules/profiler/weft.lua"] = files["premake*.lua"]
files["assets"] = { read_globals = { "game", "prof", "bind", "help" } }
