-- What deltas and extensions need from inside Kong, which promises none of it. Kong's own functions are used
-- wherever they exist, so that a delta and a whole configuration give the same result.
local M = {}

local VERSIONS = "^3%.9%.%d+$"

-- Each is a module, one of its fields, and then a chain of that function's upvalues.
local PATHS = {
  -- Kong replaces nginx's timers with ones that each wake hundreds of threads, which costs more than a small delta.
  timer_at = { "_G", "native_timer_at" },
  timer_every = { "_G", "native_timer_every" },

  current_hash = { "kong.db.declarative.import", "get_current_hash" },
  item_prefix = { "kong.db.declarative.import", "item_key_prefix" },
  unique_key = { "kong.db.declarative.import", "unique_field_key" },
  referrer_prefix = { "kong.db.declarative.import", "foreign_field_key_prefix" },
  insert_entity = { "kong.db.declarative.import", "insert_entity_for_txn" },
  delete_entity = { "kong.db.declarative.import", "delete_entity_for_txn" },
  remove_nulls = { "kong.db.declarative.import", "load_into_cache", "remove_nulls" },
  restore_nulls = { "kong.db.declarative.import", "load_into_cache", "restore_nulls" },

  new_router = { "kong.router", "new" },
  new_matchers = { "resty.router.router", "new" },
  new_fields = { "kong.router.fields", "new" },
  split_by_path = { "kong.router.transform", "split_routes_and_services_by_path" },
  live_router = { "kong.runloop.handler", "_get_updated_router" },
  set_router = { "kong.runloop.handler", "_set_router" },
  takes_route = { "kong.runloop.handler", "build_router", "new_router", "should_process_route" },
  service_of = { "kong.runloop.handler", "build_router", "new_router", "get_service_for_route" },

  live_plugins = { "kong.runloop.handler", "get_plugins_iterator" },
  access_phase = { "kong.runloop.handler", "access" },
  header_filter_phase = { "kong.runloop.handler", "header_filter" },
  log_phase = { "kong.runloop.handler", "log" },
  preread_phase = { "kong.runloop.handler", "preread" },
  collect_plugins = { "kong.runloop.plugins_iterator", "new", "get_collecting_iterator" },
  new_plugins = { "kong.runloop.plugins_iterator", "new" },
  scope_key = { "kong.runloop.plugins_iterator", "build_compound_key" },
  takes_plugin = { "kong.runloop.plugins_iterator", "new", "should_process_plugin" },
  plugin_config = { "kong.runloop.plugins_iterator", "new", "get_plugin_config" },
  create_configure = { "kong.runloop.plugins_iterator", "new", "create_configure" },
  global_phases = { "kong.runloop.plugins_iterator", "new", "NON_COLLECTING_PHASES" },

  create_balancer = { "kong.runloop.balancer.balancers", "create_balancer" },
  being_created = { "kong.runloop.balancer.balancers", "create_balancer", "creating" },
  get_balancer = { "kong.runloop.balancer.balancers", "get_balancer_by_id" },
  set_balancer = { "kong.runloop.balancer.balancers", "set_balancer" },
  stop_health_checks = { "kong.runloop.balancer.healthcheckers", "stop_healthchecker" },
  fetch_targets = { "kong.runloop.balancer.targets", "fetch_targets" },
  forget_targets = { "kong.runloop.balancer.targets", "clean_targets_cache" },
  renewal_key = { "kong.runloop.balancer.targets", "on_target_event", "get_dns_renewal_key" },
  renewals = { "kong.runloop.balancer.targets", "on_target_event", "renewal_heap" },
  upstreams_by_name = { "kong.runloop.balancer.upstreams", "setUpstream_by_name", "upstream_by_name" },

  balancer_for = { "kong.runloop.balancer.balancers", "get_balancer" },
  authority_store = { "kong.runloop.certificate", "get_ca_certificate_store" },
  key_pair = { "kong.runloop.certificate", "get_certificate" },
  socket_ssl = { "resty.kong.tls", "get_ssl_pointer" },
  request_ssl = { "resty.kong.tls", "get_request_ssl_pointer" },
  client_chain = { "resty.kong.tls", "get_full_client_certificate_chain" },
  disable_sessions = { "resty.kong.tls", "disable_session_reuse" },
  wider_names = { "kong.runloop.certificate", "produce_wild_snis" },
  hello_phase = { "kong", "ssl_client_hello" },
  certificate_phase = { "kong", "ssl_certificate" },
  balancer_phase = { "kong", "balancer" },
  buffered_proxy = { "kong", "response" },
  pick_endpoint = { "kong.runloop.balancer", "execute" },
  set_host = { "kong.runloop.balancer", "set_host_header" },
  trust_for_backend = { "resty.kong.tls", "set_upstream_ssl_trusted_store" },
}

local function upvalue(fn, wanted)
  for index = 1, math.huge do
    local name, value = debug.getupvalue(fn, index)
    if name == wanted or not name then
      return value
    end
  end
end

local function follow(path)
  local value = require(path[1])[path[2]]
  for index = 3, #path do
    value = upvalue(value, path[index])
  end
  return value
end

local function unfit_settings()
  local settings = kong.configuration
  if not kong.version:find(VERSIONS) then
    return "deltas need open-source Kong 3.9, and this is " .. kong.version
  elseif settings.database ~= "off" or settings.role ~= "traditional" then
    return "deltas need a DB-less node that is not in hybrid mode"
  elseif settings.wasm then
    return "deltas do not update WebAssembly filters, and wasm is on"
  end
end

local function missing_internal()
  for name, path in pairs(PATHS) do
    local ok, value = pcall(follow, path)
    if not ok or value == nil then
      return "this build of Kong lacks " .. table.concat(path, ":")
    end
    -- Kong replaces its tables at a reload, so those are looked up at each use.
    M[name] = type(value) == "function" and value or function()
      return follow(path)
    end
  end
end

local checked, problem

-- Returns why this Kong cannot take deltas. Otherwise the module has each name in PATHS from then on, as a function.
function M.check()
  if not checked then
    checked, problem = true, unfit_settings() or missing_internal()
  end
  return problem
end

-- Nothing with `new_dns_client`, which has another cache.
function M.dns_cache()
  return follow({ "kong.resty.dns.client", "init", "dnscache" })
end

-- Options for reading an entity as Kong's own rebuild does.
M.ANY_WORKSPACE = { workspace = ngx.null, show_ws_id = true }

return M
