-- The worker's plugin configurations. A request keeps the tables it was routed with, so they are copied, not edited.
local clone = require "table.clone"
local internals = require "kong.plugins.lockstep.internals"
local pace = require "kong.plugins.lockstep.pace"

local M = {}

local function id_of(reference)
  return type(reference) == "table" and reference.id or nil
end

local function scope_of(plugin)
  return internals.scope_key(id_of(plugin.route), id_of(plugin.service), id_of(plugin.consumer))
end

function M.note(changes)
  local noted = { removed = {}, added = {} }
  for _, change in ipairs(changes) do
    if change.section == "plugins" and change.old then
      table.insert(noted.removed, { name = change.old.name, scope = scope_of(change.old) })
    end
    if change.section == "plugins" and change.new then
      table.insert(noted.added, change.id)
    end
  end
  return noted
end

-- Returns the configurations by plugin name and scope, and those of the names that changed.
local function edited(configs, noted)
  local copies = {}
  local function copy_of(name)
    copies[name] = copies[name] or clone(configs[name] or {})
    return copies[name]
  end

  for _, old in ipairs(noted.removed) do
    copy_of(old.name)[old.scope] = nil
  end
  for _, id in ipairs(noted.added) do
    pace()
    local plugin = assert(kong.db.plugins:select({ id = id }, internals.ANY_WORKSPACE))
    if internals.takes_plugin(plugin) then
      copy_of(plugin.name)[scope_of(plugin)] = internals.plugin_config(plugin, plugin.name, plugin.ws_id)
    end
  end

  local result = clone(configs)
  for name, copy in pairs(copies) do
    result[name] = next(copy) and copy or nil
  end
  return result, copies
end

-- Kong's lists have their length at index 0.
local function append(list, item)
  list[0] = list[0] + 1
  list[list[0]] = item
end

local function in_use(loaded, configs)
  local plugins = { [0] = 0 }
  for _, plugin in ipairs(loaded) do
    if configs[plugin.name] then
      append(plugins, plugin)
    end
  end
  return plugins
end

-- By phase, each global plugin followed by its configuration.
local function globals_of(plugins, configs)
  local globals, everywhere = {}, internals.scope_key()
  for _, phase in ipairs(internals.global_phases()) do
    globals[phase] = { [0] = 0 }
    for _, plugin in ipairs(plugins) do
      local config = plugin.handler[phase] and configs[plugin.name][everywhere]
      if config then
        append(globals[phase], plugin)
        append(globals[phase], config)
      end
    end
  end
  return globals
end

-- Plugins such as prometheus and acme want to be told of all their configurations. Nothing if none of those changed.
local function configure_of(loaded, configs, changed)
  local lists, is_due = {}, false
  for _, plugin in ipairs(loaded) do
    is_due = is_due or plugin.handler.configure and changed[plugin.name]
  end
  if not is_due then
    return nil
  end
  for _, plugin in ipairs(loaded) do
    for _, config in pairs(plugin.handler.configure and configs[plugin.name] or {}) do
      lists[plugin.name] = lists[plugin.name] or {}
      table.insert(lists[plugin.name], config)
    end
  end
  return internals.create_configure(lists)
end

local function successor(live, noted)
  local configs, changed = edited(live.ws[kong.default_workspace].combos, noted)
  local plugins = in_use(live.loaded, configs)
  local workspaces = clone(live.ws)
  workspaces[kong.default_workspace] = { plugins = plugins, combos = configs }
  return {
    ws = workspaces,
    globals = globals_of(plugins, configs),
    configure = configure_of(live.loaded, configs, changed),
  }
end

-- Kong may yield between routing a request and collecting its plugins, and an old route must not meet new tables.
function M.keep_for_requests()
  local phase = ngx.config.subsystem == "http" and internals.access_phase() or internals.preread_phase()
  local route = phase.before
  function phase.before(ctx)
    ctx.lockstep_plugins = internals.live_plugins().ws
    return route(ctx)
  end
end

local function collect(live, ctx)
  local kept = ctx.lockstep_plugins or live.ws
  return internals.collect_plugins(kept == live.ws and live or { ws = kept }, ctx)
end

function M.prepare(noted, afresh)
  local live = internals.live_plugins()
  local new = afresh and assert(internals.new_plugins()) or successor(live, noted)
  return function()
    live.ws, live.globals = new.ws, new.globals
    live.has_plugins, live.get_collecting_iterator = true, collect
    if new.configure then
      new:configure()
    end
  end
end

return M
