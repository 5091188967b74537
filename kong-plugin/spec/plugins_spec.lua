local support = require "support"

describe("the plugins' configurations", function()
  local AUTH = { name = "auth", handler = { access = true } }
  local LIMIT = { name = "limit", handler = { access = true } }
  local live, before

  -- Returns the switch.
  local function prepare(changes)
    before = { plugins = { [0] = 1, AUTH }, combos = { auth = { r1 = "first" } } }
    live = { loaded = { AUTH, LIMIT }, ws = { w = before } }
    local rows = { select = function(_, key) return changes[key.id].new end }
    support.globals({ kong = { default_workspace = "w", db = { plugins = rows } } })
    local plugins = support.load("plugins", {
      ["table.clone"] = support.copy,
      internals = {
        live_plugins = support.returning(live),
        global_phases = support.returning({ "access" }),
        scope_key = function(route) return route or "everywhere" end,
        takes_plugin = function(plugin) return plugin.enabled ~= false end,
        plugin_config = function(plugin) return plugin.config end,
      },
    })
    for index, change in ipairs(changes) do
      change.section, change.id = "plugins", index
    end
    return plugins.prepare(plugins.note(changes), false)
  end

  local FIRST = { name = "auth", route = { id = "r1" } }

  it("change at the switch, and not for a request that has started", function()
    local switch = prepare({ { old = FIRST, new = { name = "auth", route = { id = "r2" }, config = "second" } } })
    assert.equal(before, live.ws.w)
    switch()
    assert.same({ auth = { r2 = "second" } }, live.ws.w.combos)
    assert.same({ auth = { r1 = "first" } }, before.combos)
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
