local support = require "support"

describe("a worker", function()
  local node, poll, on_reload

  local function start(step)
    node = { position = "first", step = step, outcome = support.returning(true) }
    support.globals({
      ngx = { worker = { exiting = function() end } },
      kong = { worker_events = { register = function(handler) on_reload = handler end } },
    })
    support.load("worker", {
      ["kong.concurrency"] = { with_coroutine_mutex = function(_, locked) return locked() end },
      caches = {
        follow = function() end,
        prepare = function(noted)
          return function() node.invalidated = noted end
        end,
      },
      internals = { timer_at = function() end, timer_every = function(_, wake) poll = wake end },
      plugins = { keep_for_requests = function() end },
      store = { position = function() return node.position end, last_step = function() return node.step end },
      step = {
        take = function(_, afresh)
          node.taken = afresh and "afresh" or "in place"
          return node.outcome()
        end,
      },
      workers = {
        on_wake = function() end,
        report = function(position) node.served = position end,
        report_problem = function(problem) node.problem = problem end,
      },
    }).start()
  end

  before_each(function() start() end)

  local function store(from, to)
    node.step, node.position = { from = from, to = to }, to
    poll()
  end

  it("invalidates the last step's cache keys as it starts", function()
    start({ to = "first", caches = "a revoked key" })
    assert.equal("a revoked key", node.invalidated)
  end)

  it("takes a step from what it serves in place", function()
    store("first", "second")
    assert.same({ "in place", "second" }, { node.taken, node.served })
  end)

  it("takes any other step afresh", function()
    store("elsewhere", "second")
    assert.same({ "afresh", "second" }, { node.taken, node.served })
  end)

  it("takes a step afresh after Kong has reloaded it", function()
    on_reload()
    store("first", "second")
    assert.equal("afresh", node.taken)
  end)

  it("serves a posted configuration only once Kong has loaded it", function()
    node.position = "posted"
    poll()
    assert.equal("first", node.served)
    on_reload()
    poll()
    assert.equal("posted", node.served)
  end)

  it("reports a failure, and does not claim the step until a rebuild succeeds", function()
    node.outcome = error
    store("first", "second")
    assert.equal("first", node.served)
    assert.matches("failed to apply a delta", node.problem)
    node.outcome = support.returning(true)
    poll()
    assert.same({ "afresh", "second" }, { node.taken, node.served })
  end)
end)
