// Saving, finding and loading presets, good and bad.
#include "tests/profiler/support/lua_host.h"

#include <string.h>
#ifndef _WIN32
#include <signal.h>
#include <sys/resource.h>
#endif

static void enter_level(const char *name) {
    assert_int_equal(weft_lua_set_level(host_lua, name), 0);
}

static void a_preset_is_short_and_comes_back_with_its_level_after_a_restart(void **state) {
    (void)state;
    enter_level("swarm");
    run_lua(
        "prof.show('timeline') prof.set('reference_ms', 33.3) prof.graph('ai/not \"yet\"')\n"
        "prof.channel('ai*', false) prof.channel('ai.sight', true) prof.preset.save('default')\n"
        "same(read(USER .. '/presets/swarm/default.lua'), [[\n"
        "-- A Weft view preset. A setting that is left out has its initial value.\n"
        "return {\n  version = 1,\n  view = \"timeline\",\n  reference_ms = 33.3,\n"
        "  graphs = {\n    \"ai/not \\\"yet\\\"\",\n  },\n"
        "  channels = {\n    \"-ai*\",\n    \"+ai.sight\",\n  },\n}\n]])");
    lua_host_restart("");
    enter_level("caverns");
    run_lua("same(prof.get('view'), 'bars') same(prof.channel('ai'), true) "
            "same(#prof.preset.list(), 0)");
    enter_level("swarm");
    run_lua("same(prof.get('view'), 'timeline') same(prof.get('reference_ms'), 33.3)\n"
            "same(prof.get('graphs')[1], 'ai/not \"yet\"') same(prof.get('visible'), false)\n"
            "same(prof.channel('ai'), false) same(prof.channel('ai.sight'), true)");
}

static void mutes_are_saved_loaded_and_listed(void **state) {
    (void)state;
    run_lua("prof.preset.save('none', 'global') prof.mute('lua/*') prof.mute('lua/kept', false)\n"
            "assert(OUTPUT:find('This applies when it appears', 1, true))\n"
            "prof.preset.save('quiet', 'global')\n"
            "assert(read(USER .. '/presets/quiet.lua'):find('zones = {\\n    \"-lua/*\",\\n"
            "    \"+lua/kept\",\\n  },', 1, true))\n"
            "function both() prof.zone('kept', at, 0) prof.zone('lost', at, 0) end\n"
            "prof.preset.load('none') both()\n"
            "prof.preset.load('quiet') both()\n"
            "prof.mute() assert(OUTPUT:find('lua/%* +muted\\nlua/kept +not muted'))");
    assert_int_equal(stats_of("lua/kept").calls, 2);
    assert_int_equal(stats_of("lua/lost").calls, 1);
    run_lua_failing("prof.mute('')", "the pattern is empty");
    run_lua_failing("write(USER .. '/presets/bad.lua', 'return { version = 1, zones = { \"a\" } }')"
                    "prof.preset.load('bad')",
                    "zones takes a list of up to 4096 patterns");
}

static void look_up_goes_from_the_users_to_the_levels_to_global_ones(void **state) {
    (void)state;
    enter_level("swarm");
    run_lua("local places = { ASSETS .. '/presets/', USER .. '/presets/', ASSETS .. "
            "'/presets/swarm/', USER .. '/presets/swarm/' }\n"
            "for i, place in ipairs(places) do\n"
            "  write(place .. 'p.lua', '{ version = 1, frames = ' .. i .. ' }')\n"
            "  prof.preset.load('p') same(prof.get('frames'), i)\n"
            "end\n"
            "prof.preset.save('all', 'global') assert(read(USER .. '/presets/all.lua'))\n"
            "write(USER .. '/presets/swarm/.#p.lua', '') write(USER .. '/presets/swarm/notes.txt', "
            "'')\n"
            "same(table.concat(prof.preset.list(), ' '), 'all p')\n"
            "prof.preset.delete('p') prof.preset.load('p') same(prof.get('frames'), 3) "
            "prof.preset.delete('p')");
    run_lua_failing("prof.preset.delete('p')", "ships with the game");
    run_lua_failing("prof.preset.load('alll')",
                    "no preset is named \"alll\"; did you mean \"all\"?");
}

static void any_name_works_and_stays_in_its_folder(void **state) {
    (void)state;
    enter_level("../up");
    run_lua(
        "local names = { '../../out', '..', '.', '/etc/x', 'a\\\\b', 'C:', 'nul', 'COM1.x', ' pad "
        "', '100%', '%41',\n"
        "  'A', 'new\\nline', '\\u{65e5}\\u{672c}', '\\255', 'x.lua', '*?', ('n'):rep(200) }\n"
        "for i, name in ipairs(names) do prof.set('frames', i) prof.preset.save(name) end\n"
        "for i, name in ipairs(names) do prof.preset.load(name) same(prof.get('frames'), i) end\n"
        "table.sort(names) same(table.concat(prof.preset.list(), '|'), table.concat(names, '|'))\n"
        "local count = 0\n"
        "for path in files():gmatch('[^\\n]+') do\n"
        "  assert(path:match('/user/presets/%%2E%.%%2Fup/[^/]+%.lua$'), path) count = count + 1\n"
        "end same(count, #names)");
    run_lua_failing("prof.preset.save('')", "cannot be empty");
    run_lua_failing("prof.preset.save('a\\0b')", "zero byte");
    run_lua_failing("prof.preset.save(('n'):rep(201))", "too long");
}

static void a_bad_file_gives_file_line_and_cause_and_changes_nothing(void **state) {
    (void)state;
    enter_level("swarm");
    run_lua(
        "prof.set('frames', 7) prof.channel('ai', false)\n"
        "local path, head = USER .. '/presets/swarm/bad.lua', 'return {\\n  version = 1, frames = "
        "9,\\n'\n"
        "for text, cause in pairs{\n"
        "  [''] = ':1: the file is empty',\n"
        "  ['42'] = ':1: expected one table',\n"
        "  ['{}'] = ':1: a preset needs a version',\n"
        "  ['{\\nversion = 2 }'] = ':2: this preset is version 2, from a newer Weft',\n"
        "  ['\\27Lua'] = ':1: unexpected symbol',\n"
        "  ['while true do end'] = ':1: unexpected symbol',\n"
        "  [head .. 'view = \"time'] = ':3: unfinished string',\n"
        "  [head .. '-- view = 1\\nview = \"pie\" }'] = ':4: view',\n"
        "  [head .. 'view = timeline }'] = ':3: timeline means nothing here',\n"
        "  [head .. 'reference_ms = \"16,6\" }'] = ':3: reference_ms takes a number, not a "
        "string',\n"
        "  [head .. 'reference_ms = 0/0 }'] = ':3: reference_ms',\n"
        "  [head .. 'graphs = { 1 } }'] = ':3: graphs takes a list of texts',\n"
        "  [head .. 'channels = { ai = false } }'] = ':3: channels takes a list',\n"
        "  [head .. 'x = os.exit(1) }'] = ':3: os means nothing here',\n"
        "  [head .. 'x = (\"x\"):rep(1e9) }'] = ':3: attempt to index',\n"
        "  [head .. 'x = (function() while true do end end)() }'] = ':3: this file holds data',\n"
        "  [head .. 'x = function() end }'] = 'cannot hold a function',\n"
        "  [head .. 'x = _ENV, y = ' .. ('{'):rep(50) .. ('}'):rep(50) .. '}'] = 'nested more than "
        "16 deep',\n"
        "  [('{'):rep(100000)] = ':1: ',\n"
        "  [head .. (' '):rep(300000) .. '}'] = 'larger than 256 KiB',\n"
        "} do\n"
        "  write(path, text)\n"
        "  for _, command in ipairs{ prof.preset.load, prof.preset.save } do\n"
        "    local ok, message = pcall(command, 'bad')\n"
        "    same(ok, false) holds(message, path) holds(message, cause)\n"
        "  end\n"
        "  same(read(path), text) same(prof.get('frames'), 7) same(prof.channel('ai'), false)\n"
        "end\n"
        "prof.preset.delete('bad') prof.preset.save('bad')");
}

static void a_default_cut_off_anywhere_is_refused_and_left_alone(void **state) {
    (void)state;
    enter_level("swarm");
    run_lua("prof.set('view', 'graphs') prof.graph('a/b') prof.preset.save('default') "
            "prof.set('view', 'bars')\n"
            "path = USER .. '/presets/swarm/default.lua' whole = read(path)\n"
            "for length = 0, #whole - 2 do\n"
            "  write(path, whole:sub(1, length))\n"
            "  assert(select(2, pcall(prof.preset.load, 'default')):match('default%.lua:%d+: '), "
            "length)\n"
            "end write(path, whole:sub(1, 100))");
    assert_int_not_equal(weft_lua_set_level(host_lua, "swarm"), 0);
    assert_non_null(strstr(weft_last_error(), "/presets/swarm/default.lua:4: "));
    run_lua("same(prof.get('view'), 'bars') same(read(path), whole:sub(1, 100))");
}

static void files_saved_by_notepad_load(void **state) {
    (void)state;
    run_lua("local text = '-- mine\\r\\nreturn { --[[ note ]] version = 1,\\r\\n graphs = { "
            "\"\\u{e9}/\\u{1f600}\" } }\\r\\n'\n"
            "local function utf16(format, mark)\n"
            "  local out = mark and format:pack(0xfeff) or ''\n"
            "  for _, code in utf8.codes(text) do\n"
            "    out = out .. (code < 0x10000 and format:pack(code) or format:pack(0xd83d) .. "
            "format:pack(0xde00))\n"
            "  end return out\n"
            "end\n"
            "for _, bytes in ipairs{ '\\u{feff}' .. text, text:gsub('\\n', ''), utf16('<I2', "
            "true), utf16('>I2', true) } do\n"
            "  prof.set('graphs', {}) write(USER .. '/presets/edited.lua', bytes)\n"
            "  prof.preset.load('edited') same(prof.get('graphs')[1], '\\u{e9}/\\u{1f600}')\n"
            "end\n"
            "for bytes, cause in pairs{ [utf16('<I2')] = 'UTF-16 with no byte-order mark',\n"
            "    [utf16('>I2')] = 'UTF-16 with no byte-order mark',\n"
            "    [utf16('<I2', true) .. '\\0\\220'] = 'not valid UTF-16',\n"
            "    [utf16('<I2', true) .. 'x'] = 'ends in the middle of a character',\n"
            "    ['\\255\\254\\0\\0{\\0\\0\\0'] = 'is UTF-32' } do\n"
            "  write(USER .. '/presets/edited.lua', bytes)\n"
            "  holds(select(2, pcall(prof.preset.load, 'edited')), cause)\n"
            "end");
}

static void a_setting_given_twice_warns_with_both_lines(void **state) {
    (void)state;
    run_lua("write(USER .. '/presets/twice.lua', '{ version = 1, view = \"hud\",\\n'\n"
            "  .. 'view = \"flame\" }') prof.preset.load('twice') same(prof.get('view'), 'flame')\n"
            "holds(OUTPUT, 'twice.lua:2: warning: view is given twice, on lines 1 and 2')");
}

static void an_unknown_key_warns_and_is_kept_on_saving(void **state) {
    (void)state;
    run_lua("write(USER .. '/presets/new.lua', '{ version = 1,\\nzoom = { 1, 0.1, b = true, "
            "[\"end\"] = \"\\\\n\" }, alpha = -3 }')\n"
            "prof.preset.load('new') holds(OUTPUT, 'new.lua:2: warning: zoom is not a setting')\n"
            "local kept = '  alpha = -3,\\n  zoom = { 1, 0.1, [\"end\"] = \"\\\\010\", b = true, "
            "},\\n}\\n'\n"
            "prof.preset.save('copy') holds(read(USER .. '/presets/copy.lua'), kept)");
    lua_host_restart("");
    run_lua("prof.preset.save('new') holds(read(USER .. '/presets/new.lua'), 'alpha = -3')");
}

static void saving_over_a_preset_keeps_its_comments(void **state) {
    (void)state;
    run_lua(
        "local path = USER .. '/presets/noted.lua'\n"
        "write(path, '{ version = 1, -- for the boss\\r\\n"
        "a = \"\\\\\"--x\", b = [[--y]], --[=[ two ]]\\nlines ]=] }')\n"
        "prof.preset.save('noted') local once = read(path)\n"
        "same(once:match('^(.-)%-%- A Weft'), '-- for the boss\\n--[=[ two ]]\\nlines ]=]\\n')\n"
        "prof.preset.save('noted') same(read(path), once)");
}

#ifdef _WIN32
NEEDS_POSIX(a_failed_save_leaves_the_old_file_and_no_litter)
#else
static void a_failed_save_leaves_the_old_file_and_no_litter(void **state) {
    (void)state;
    run_lua("prof.preset.save('p') before = read(USER .. '/presets/p.lua') prof.set('frames', 5)");
    struct rlimit old, tiny;
    getrlimit(RLIMIT_FSIZE, &old);
    tiny = (struct rlimit){20, old.rlim_max};
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    run_lua("ok, message = pcall(prof.preset.save, 'p')");
    setrlimit(RLIMIT_FSIZE, &old);
    run_lua("same(ok, false) holds(message, 'p.lua: File too large') same(read(USER .. "
            "'/presets/p.lua'), before)\n"
            "same(io.popen('ls -A ' .. USER .. '/presets'):read('a'), 'p.lua\\n')");
}
#endif

static void the_version_1_fixture_loads_whole(void **state) {
    (void)state;
    run_lua("local text = read('tests/profiler/script/fixtures/preset-v1.lua')\n"
            "write(USER .. '/presets/old.lua', text) prof.preset.load('old') assert(not "
            "OUTPUT:find('warning'))\n"
            "for key, value in pairs(load(text)()) do\n"
            "  if type(value) == 'table' and key ~= 'channels' then\n"
            "    same(table.concat(prof.get(key), '|'), table.concat(value, '|'))\n"
            "  elseif key ~= 'version' and key ~= 'channels' then same(prof.get(key), value) end\n"
            "end same(prof.channel('audio'), false)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LUA_TEST(a_preset_is_short_and_comes_back_with_its_level_after_a_restart),
        LUA_TEST(mutes_are_saved_loaded_and_listed),
        LUA_TEST(look_up_goes_from_the_users_to_the_levels_to_global_ones),
        LUA_TEST(any_name_works_and_stays_in_its_folder),
        LUA_TEST(a_bad_file_gives_file_line_and_cause_and_changes_nothing),
        LUA_TEST(a_default_cut_off_anywhere_is_refused_and_left_alone),
        LUA_TEST(files_saved_by_notepad_load),
        LUA_TEST(a_setting_given_twice_warns_with_both_lines),
        LUA_TEST(an_unknown_key_warns_and_is_kept_on_saving),
        LUA_TEST(saving_over_a_preset_keeps_its_comments),
        LUA_TEST(a_failed_save_leaves_the_old_file_and_no_litter),
        LUA_TEST(the_version_1_fixture_loads_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
