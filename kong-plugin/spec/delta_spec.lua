local support = require "support"

describe("a delta", function()
  local node, delta

  before_each(function()
    support.globals()
    node = { position = "first", hash = "a", errors = {}, parts = {}, serves = { first = true, second = true } }
    delta = support.load("delta", {
      cjson = { decode = function(part) return part end },
      ["kong.concurrency"] = {
        with_worker_mutex = function(_, locked)
          if node.locked then
            return nil, "timeout"
          end
          node.position = node.position_at_lock or node.position
          return locked()
        end,
      },
      step = { of = support.returning({ to = "second" }) },
      validation = { validate = function() return assert(node.errors) end },
      workers = {
        await = function(position) return node.serves[position] end,
        report_problem = function(problem) node.problem = problem end,
      },
      store = {
        position = function() return node.position end,
        hash = function() return node.hash end,
        part = function(name) return node.parts[name] end,
        drop_parts = function() node.parts = {} end,
        transaction = function(changes, hash, step)
          return {
            commit = function()
              if node.full then
                return nil, "MDB_MAP_FULL"
              end
              node.stored, node.hash, node.position = changes, hash, step.to
              return true
            end,
          }
        end,
      },
    })
  end)

  local function send(parts)
    return delta.attempt(delta.apply, { base = "a", hash = "b", changes = { "change" }, parts = parts })
  end

  it("is stored, and answered once every worker serves it", function()
    assert.equal(200, (send()))
    assert.same({ "b", { "change" } }, { node.hash, node.stored })
  end)

  it("is stored and answered with 202 while a worker is behind", function()
    node.serves.second = false
    assert.equal(202, (send()))
    assert.equal("b", node.hash)
  end)

  it("is not stored again when it is repeated", function()
    node.hash = "b"
    assert.equal(200, (send()))
    assert.is_nil(node.stored)
  end)

  it("includes the parts that were sent ahead", function()
    node.parts.early = { changes = { "early change" } }
    send({ "early" })
    assert.same({ "change", "early change" }, node.stored)
  end)

  for name, case in pairs({
    ["the node has another base"] = { 409, hash = "other" },
    ["someone else stores first"] = { 409, position_at_lock = "other" },
    ["an entity is invalid"] = { 400, errors = { { id = "r" } } },
    ["a worker does not serve the last delta"] = { 429, serves = {} },
    ["a whole configuration is being stored"] = { 429, locked = true },
    ["LMDB is full"] = { 413, full = true },
  }) do
    it("changes nothing when " .. name, function()
      for field, value in pairs(case) do
        node[field] = value
      end
      assert.equal(case[1], (send()))
      assert.is_nil(node.stored)
      assert.is_nil(node.problem)
    end)
  end

  it("changes nothing when a part is missing", function()
    assert.equal(409, (send({ "lost" })))
    assert.is_nil(node.stored)
  end)

  it("ends the use of deltas by an error that nothing explains", function()
    node.errors = nil
    assert.equal(409, (send()))
    assert.matches("failed to take a delta", node.problem)
  end)

  it("does not end it by an error during someone else's change", function()
    delta.attempt(function()
      node.position = "other"
      error("an entity is gone")
    end)
    assert.is_nil(node.problem)
  end)
end)
