local support = require "support"

describe("the plugins' configurations", function()
  local AUTH = { name = "auth", handler = { access = true } }
  local LIMIT = { name = "limit", handler = { access = true } }
  local live, access

  -- Returns the switch.
  local function prepare(changes)
    local before = { plugins = { [0] = 1, AUTH }, combos = { auth = { r1 = "first" } } }
    live = { loaded = { AUTH, LIMIT }, ws = { w = before } }
    access = { before = function() end }
    local rows = { select = function(_, key) return changes[key.id].new end }
    support.globals({ kong = { default_workspace = "w", db = { plugins = rows } } })
    local plugins = support.load("plugins", {
      ["table.clone"] = support.copy,
      internals = {
        live_plugins = support.returning(live),
        access_phase = support.returning(access),
        collect_plugins = function(iterator) return iterator.ws.w.combos end,
        global_phases = support.returning({ "access" }),
        scope_key = function(route) return route or "everywhere" end,
        takes_plugin = function(plugin) return plugin.enabled ~= false end,
        plugin_config = function(plugin) return plugin.config end,
      },
    })
    for index, change in ipairs(changes) do
      change.section, change.id = "plugins", index
    end
    plugins.keep_for_requests()
    return plugins.prepare(plugins.note(changes), false)
  end

  local FIRST = { name = "auth", route = { id = "r1" } }

  it("change at the switch, and not for a request that was routed before it", function()
    local switch = prepare({ { old = FIRST, new = { name = "auth", route = { id = "r2" }, config = "second" } } })
    local early, late = {}, {}
    access.before(early)
    switch()
    access.before(late)
    assert.same({ auth = { r1 = "first" } }, live:get_collecting_iterator(early))
    assert.same({ auth = { r2 = "second" } }, live:get_collecting_iterator(late))
  end)

  it("keep a scope that passes from one plugin to another, in either order", function()
    prepare({ { new = { name = "auth", route = { id = "r1" }, config = "second" } }, { old = FIRST } })()
    assert.same({ auth = { r1 = "second" } }, live.ws.w.combos)
  end)

  it("list only the types in use, and the global ones by phase", function()
    prepare({
      { old = FIRST, new = { name = "auth", enabled = false } },
      { new = { name = "limit", route = support.null, config = "global" } },
    })()
    assert.same({ [0] = 1, LIMIT }, live.ws.w.plugins)
    assert.same({ access = { [0] = 2, LIMIT, "global" } }, live.globals)
  end)
end)
