local support = require "support"

describe("the caches", function()
  local caches, step

  before_each(function()
    local dao = {
      cache_key = function(_, value) return type(value) == "table" and value.key or value end,
      row_to_entity = function(_, row) return row end,
    }
    support.globals({ kong = { db = { keyauth_credentials = dao, certificates = dao } } })
    caches = support.load("caches", {
      ["kong.tools.table"] = { cycle_aware_deep_copy = support.copy },
      store = { position = support.returning("new"), last_step = function() return step end },
    })
  end)

  local function replace_key(old, new)
    return { section = "keyauth_credentials", old = { key = old }, new = { key = new } }
  end

  it("give a worker that is behind the credentials from before the delta", function()
    step = { caches = caches.note({ replace_key("revoked", "issued") }) }
    local stored, served = { issued = { key = "issued" }, other = { key = "other" } }, "old"
    local cache = { get = function(_, key) return stored[key], nil, 3 end, invalidate_local = function() end }
    caches.follow(cache, function() return served end)

    assert.is_nil((cache:get("issued")))
    assert.same({ key = "revoked" }, (cache:get("revoked")))
    assert.same({ key = "other" }, (cache:get("other")))
    served = "new"
    assert.same({ key = "issued" }, (cache:get("issued")))
    assert.is_nil((cache:get("revoked")))
  end)

  it("drop a server name before its certificate", function()
    local noted = caches.note({ { section = "certificates", id = "c" }, { section = "snis", old = { name = "n" } } })
    assert.same({ "snis:n", "c" }, noted.core)
  end)

  it("are emptied only for an entity with unknown keys, or for many", function()
    local many = {}
    for index = 1, 101 do
      many[index] = replace_key("old" .. index, "new" .. index)
    end
    assert.is_true(caches.note(many).everything)
    assert.is_true(caches.note({ { section = "vaults" } }).everything)
    assert.is_false(caches.note({ many[1], { section = "routes" } }).everything)
  end)
end)
