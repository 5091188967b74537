-- What the workers of a node tell each other: the position that each serves, and any reason to stop taking deltas.
-- HTTP and stream workers share neither memory nor events, so the HTTP side asks the stream side over a socket.
local cjson = require "cjson"
local signal = require "resty.signal"
local uuid = require("kong.tools.uuid").uuid

-- A DB-less node has no other use for this dictionary, so nothing crowds these few keys out.
local shared = ngx.shared.kong_cluster_events

local GENERATION = "lockstep:generation"
local POLL_SECONDS = 0.001
-- Below the time limit of Kong's socket to the stream side.
local LONGEST_CALL_SECONDS = 1
-- Longer than a worker takes to start with a large configuration.
local LONGEST_LAG_SECONDS = 60

local M = {}

-- The workers that one start or reload has forked.
local generation

local function key(name)
  return "lockstep:" .. generation .. ":" .. name
end

function M.begin_generation()
  generation = uuid()
  shared:set(GENERATION, generation)
end

function M.report(position)
  shared:set(key(ngx.worker.id()), ngx.worker.pid() .. " " .. position)
end

-- It stands until Kong is reloaded or restarted.
function M.report_problem(problem)
  shared:set(key("problem"), problem)
end

function M.problem()
  return shared:get(key("problem"))
end

function M.on_wake(handler)
  kong.worker_events.register(handler, "lockstep", "stored")
end

-- A worker that has died or been superseded has a successor that is reading the store.
local function all_serve(position)
  for id = 0, ngx.worker.count() - 1 do
    local pid, served = (shared:get(key(id)) or ""):match("^(%d+) (.*)$")
    if served ~= position or not signal.kill(tonumber(pid), "NONE") then
      return false
    end
  end
  return shared:get(GENERATION) == generation
end

local function await_here(position, seconds)
  local deadline = ngx.now() + seconds
  if not all_serve(position) then
    kong.worker_events.post("lockstep", "stored")
  end
  while not all_serve(position) do
    if M.problem() or ngx.now() > deadline then
      return false
    end
    ngx.sleep(POLL_SECONDS)
  end
  return true
end

-- Runs on the stream side.
function M.answer_for_streams(position)
  return cjson.encode({ serves = await_here(position, LONGEST_CALL_SECONDS), problem = M.problem() })
end

local function await_streams(position, deadline)
  repeat
    local text = require("kong.tools.stream_api").request("lockstep", position)
    local answer = text and cjson.decode(text) or {}
    if answer.problem then
      M.report_problem(answer.problem)
    elseif answer.serves then
      return true
    end
    ngx.sleep(POLL_SECONDS * 10)
  until M.problem() or ngx.now() > deadline
  return false
end

local function note_lag(lags)
  if not lags then
    return shared:delete(key("lagging"))
  end
  shared:add(key("lagging"), ngx.now())
  if ngx.now() - (shared:get(key("lagging")) or ngx.now()) > LONGEST_LAG_SECONDS then
    M.report_problem("a worker has not caught up for " .. LONGEST_LAG_SECONDS .. " seconds")
  end
end

-- Whether every worker serves the position within so many seconds. It does not yield after its last look.
function M.await(position, seconds)
  ngx.update_time()
  local deadline = ngx.now() + seconds
  local serves = await_here(position, seconds)
  if serves and #kong.configuration.stream_listeners > 0 then
    serves = await_streams(position, deadline) and all_serve(position)
  end
  note_lag(not serves)
  return serves
end

return M
