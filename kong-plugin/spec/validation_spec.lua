local support = require "support"

local function schema(fields)
  return {
    fields = fields,
    each_field = function() return pairs(fields) end,
    has_transformations = function() end,
    process_auto_fields = function(_, given) return support.copy(given) end,
    validate_insert = function(_, entity)
      assert(entity.name ~= "throws")
      return entity.name ~= "invalid", { name = "is invalid" }
    end,
  }
end

describe("validation", function()
  -- The store has service s1, named "taken", and its route r1.
  local function errors_of(...)
    local daos = {
      services = { schema = schema({ name = { unique = true } }) },
      routes = { schema = schema({ service = { type = "foreign", reference = "services" } }) },
    }
    support.globals({ kong = { default_workspace = "w", db = setmetatable({ daos = daos }, { __index = daos }) } })
    local stored = { w = {}, s1 = { name = "taken" }, r1 = { service = { id = "s1" } } }
    local validation = support.load("validation", {
      internals = {},
      ["kong.tools.table"] = {},
      store = {
        entity = function(_, id) return stored[id] end,
        holder = function(_, _, name) return name == "taken" and "s1" or nil end,
        referrers = function(_, _, id) return pairs({ r1 = id == "s1" or nil }) end,
      },
    })
    local found = {}
    for _, refusal in ipairs(validation.validate({ ... })) do
      local field, message = next(refusal.fields)
      table.insert(found, refusal.id .. "." .. field .. ": " .. message:match("^[^:;]*"))
    end
    return found
  end

  local function service(id, name)
    return { section = "services", id = id, entity = name and { name = name } }
  end

  local function route(id, service_id)
    return { section = "routes", id = id, entity = service_id and { service = service_id } }
  end

  it("names each entity that its schema refuses or throws on", function()
    assert.same(
      { "s2.name: is invalid", "s3.@entity: Kong fails with an internal error when it validates this" },
      errors_of(service("s2", "invalid"), service("s3", "throws"), service("s4", "fine"))
    )
  end)

  it("refuses an unknown section, and two changes to one entity", function()
    assert.same({ "x.@entity: no loaded plugin has things" }, errors_of({ section = "things", id = "x" }))
    assert.same({ "s2.id: uniqueness violation" }, errors_of(service("s2", "one"), service("s2", "two")))
  end)

  it("keeps a unique value with one entity", function()
    assert.same({ "s2.name: uniqueness violation" }, errors_of(service("s2", "taken")))
    assert.same({ "s3.name: uniqueness violation" }, errors_of(service("s2", "new"), service("s3", "new")))
  end)

  it("lets a unique value pass to another entity", function()
    assert.same({}, errors_of(service("s2", "taken"), service("s1", "renamed")))
  end)

  it("resolves references in the configuration that results", function()
    assert.same({}, errors_of(route("r2", "s1"), route("r3", "s2"), service("s2", "new")))
    assert.same({ "r2.service: invalid reference" }, errors_of(route("r2", "s2")))
    assert.same({ "r1.service: invalid reference" }, errors_of(route("r1", "s1"), service("s1")))
  end)

  it("removes an entity only with what refers to it", function()
    assert.same({ "r1.service: invalid reference" }, errors_of(service("s1")))
    assert.same({}, errors_of(service("s1"), route("r1")))
  end)
end)
