local support = require "support"

describe("the workers of a node", function()
  local shared, current, dead, streams, generations

  local function start_generation()
    local workers = support.load("workers", {
      cjson = { decode = function(answer) return answer end },
      ["resty.signal"] = { kill = function(pid) return pid ~= dead end },
      ["kong.tools.stream_api"] = { request = function() return streams end },
      ["kong.tools.uuid"] = { uuid = support.returning("generation " .. generations) },
    })
    generations = generations + 1
    workers.begin_generation()
    return workers
  end

  before_each(function()
    shared, dead, streams, generations = {}, nil, nil, 0
    local dictionary = {
      get = function(_, key) return shared[key] end,
      set = function(_, key, value) shared[key] = value end,
      add = function(_, key, value) shared[key] = shared[key] or value end,
      delete = function(_, key) shared[key] = nil end,
    }
    support.globals({
      ngx = {
        shared = { kong_cluster_events = dictionary },
        worker = {
          count = support.returning(2),
          id = function() return current end,
          pid = function() return 100 + current end,
        },
      },
      kong = { worker_events = { post = function() end }, configuration = { stream_listeners = {} } },
    })
  end)

  local function serving(...)
    local workers = start_generation()
    for index, position in ipairs({ ... }) do
      current = index - 1
      workers.report(position)
    end
    return workers
  end

  it("serve a position once each of them does", function()
    assert.is_true(serving("new", "new").await("new", 1))
    assert.is_false(serving("new", "old").await("new", 1))
    assert.is_false(serving("new").await("new", 1))
  end)

  it("do not count one that has died", function()
    dead = 101
    assert.is_false(serving("new", "new").await("new", 1))
  end)

  it("do not speak for those that a reload has started", function()
    local workers = serving("new", "new")
    start_generation()
    assert.is_false(workers.await("new", 1))
  end)

  it("include the stream side, and take over its problem", function()
    kong.configuration.stream_listeners = { {} }
    local workers = serving("new", "new")
    assert.is_false(workers.await("new", 1))
    streams = { serves = true }
    assert.is_true(workers.await("new", 1))
    streams = { problem = "a cause" }
    assert.is_false(workers.await("new", 1))
    assert.equal("a cause", workers.problem())
  end)

  it("give up deltas after a minute of lag, until a reload", function()
    local workers = serving("new", "old")
    workers.await("new", 1)
    workers.await("new", 50)
    assert.is_nil(workers.problem())
    workers.await("new", 11)
    assert.matches("has not caught up", workers.problem())
    assert.is_nil(start_generation().problem())
  end)
end)
