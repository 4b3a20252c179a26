-- For test_agreement_linux.c: whether Lua, the command and the page say the same of one run.
-- luacheck: read globals prof same write USER
local agreement = {}

local function shell(command)
  local pipe <close> = assert(io.popen(command))
  return pipe:read("a")
end

local function weft(arguments)
  return shell('"$WEFT_BIN/weft" ' .. arguments)
end

-- What a jq filter makes of a command's JSON, as a Lua value. Texts here need no rare escapes.
local function json_of(command, filter)
  local as_lua = [[def lua: if type == "object" then "{\([to_entries[] |
      "[\(.key | tojson)]=\(.value | lua)"] | join(","))}"
    elif type == "array" then "{\(map(lua) | join(","))}" elif . == null then "nil"
    else tojson end;]]
  local text = shell(("%s | jq -r '%s %s | lua'"):format(command, as_lua, filter))
  return assert(load("return " .. text))()
end

local function weft_json(arguments, filter)
  return json_of('"$WEFT_BIN/weft" ' .. arguments .. " --json", filter)
end

local function assert_alike(actual, expected, where)
  if type(actual) ~= "table" or type(expected) ~= "table" then
    assert(actual == expected, ("%s is %s, not %s"):format(where, actual, expected))
    return
  end
  for _, either in ipairs({ actual, expected }) do
    for key in pairs(either) do
      assert_alike(actual[key], expected[key], where .. "." .. key)
    end
  end
end

local function report_names()
  return weft_json("report", "[.reports[].name]")
end

--- Every report, the hitches and their explanations, of whatever `prof` shows.
function agreement.read_all()
  local all = { reports = {}, hitches = prof.hitch.list(), causes = {} }
  agreement.names = agreement.names or report_names()
  for _, name in ipairs(agreement.names) do
    all.reports[name] = prof.read(name, { frames = "all" })
  end
  for i, hitch in ipairs(all.hitches) do
    all.causes[i] = prof.causes(hitch.frame)
  end
  return all
end

--- `rows` has a row with the model's figures for each zone of each section.
function agreement.check_zones(rows, model, where)
  for _, section in ipairs(model) do
    for name, expected in pairs(section.zones) do
      local found = {}
      for _, row in ipairs(rows) do
        found = row.section == section.name and row.name == name and row or found
      end
      for key, value in pairs(expected) do
        local place = table.concat({ where, section.name, name, key }, ".")
        assert_alike(tonumber(found[key]), value, place)
      end
    end
  end
end

function agreement.check_model(all, model)
  assert(#agreement.names > 10)
  agreement.check_zones(all.reports.zones, model, "prof.read")
  same(#all.hitches, 2 * #model)
  for i, section in ipairs(model) do
    same(all.hitches[2 * i - 1].frame, section.kept_frame)
    same(all.hitches[2 * i].frame, section.slow_frame)
    same(all.causes[2 * i][1].name, "stall")
  end
end

function agreement.check_capture(all, path)
  prof.open(path)
  assert_alike(agreement.read_all(), all, "the opened capture")
  prof.close()
end

local function csv_rows(text)
  local rows, keys = {}, {}
  for key in text:match("[^\r]*"):gmatch("[^,]+") do
    keys[#keys + 1] = key
  end
  for line in text:gmatch("\n([^\r]+)") do
    local row, column = {}, 0
    for cell in (line .. ","):gmatch("(.-),") do
      column = column + 1
      row[keys[column]] = cell:match("^\"(.*)\"$") or cell
    end
    rows[#rows + 1] = row
  end
  return rows
end

local function check_gate(path, section)
  local zone, figures = next(section.zones)
  write(USER .. "/b.lua", ("return { version = 1, zone_ms = { ['game/%s'] = 100 } }"):format(zone))
  local arguments = ("check %s --budgets %s/b.lua --section %s"):format(path, USER, section.name)
  same(weft_json(arguments, ".budgets[0].worst_ns"), figures.frame_max_ns)
end

function agreement.check_command(all, model, path)
  for name, rows in pairs(all.reports) do
    local said = weft_json(("report %s %s"):format(name, path), ".rows")
    assert_alike(said, rows, "weft report " .. name)
  end
  local flattened = "[.sections[] | .name as $section | .zones[] | .section = $section]"
  agreement.check_zones(weft_json("stats " .. path, flattened), model, "weft stats")
  local csv = weft("export " .. path .. " --format csv -o /dev/stdout 2>/dev/null")
  agreement.check_zones(csv_rows(csv), model, "CSV")
  for i, hitch in ipairs(all.hitches) do
    local said = weft_json(("explain %s --frame %d"):format(path, hitch.frame), ".")
    assert_alike(said.hitches, all.hitches, "weft explain's hitches")
    for key, value in pairs(all.causes[i]) do
      assert_alike(said[key] or said.causes[key], value, "weft explain's " .. key)
    end
  end
  if #model > 1 then -- a gate leaves out frame 0, which is in the first
    check_gate(path, model[#model])
  end
end

function agreement.check_page(all, model, path)
  local page = json_of("node tests/cli/page_figures.js " .. path, ".")
  agreement.check_zones(page.zones, model, "the page")
  assert_alike(page.hitches, all.hitches, "the page's hitches")
  for i, causes in ipairs(all.causes) do
    same(page.explanations[i].median_ns, causes.median_ns)
    same(#page.explanations[i].causes, #causes)
    for at, cause in ipairs(causes) do
      same(page.explanations[i].causes[at].text, cause.text)
      same(page.explanations[i].causes[at].extra_ns, cause.extra_ns)
    end
  end
end

function agreement.check_exported_page(all, model, path)
  weft(("export %s -o %s.html 2>/dev/null"):format(path, path))
  agreement.check_page(all, model, path .. ".html")
end

return agreement
