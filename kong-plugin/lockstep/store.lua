-- Kong's LMDB store. The plugin keeps its own keys there too, so that they change in the same transaction as the
-- entities, and vanish when someone posts a whole configuration.
local buffer = require "string.buffer"
local constants = require "kong.constants"
local lmdb = require "resty.lmdb"
local lmdb_prefix = require "resty.lmdb.prefix"
local transaction = require "resty.lmdb.transaction"
local internals = require "kong.plugins.lockstep.internals"
local pace = require "kong.plugins.lockstep.pace"

local POSITION = "lockstep|position"
local STEP = "lockstep|step"
local DIGESTS = "lockstep|digest|"
local PARTS = "lockstep|part|"
local ALL_WORKSPACES = "*"
local PAGE_SIZE = 100

local M = {}

local function get(key)
  local value, err = lmdb.get(key)
  assert(not err, err)
  return value
end

-- Iterates over the rest of each key that has the prefix.
local function suffixes(prefix)
  local page, index, more = {}, 0, true
  return function()
    if index == #page and more then
      pace()
      page, more = assert(lmdb_prefix.page(index > 0 and page[index].key .. "\0" or prefix, prefix, nil, PAGE_SIZE))
      index = 0
    end
    index = index + 1
    return page[index] and page[index].key:sub(#prefix + 1)
  end
end

local function digest_key(section, id)
  return DIGESTS .. section .. "|" .. id
end

function M.hash()
  return internals.current_hash()
end

-- Names what is stored. Unlike the hash, it does not repeat when a change is undone.
function M.position()
  return get(POSITION) or "posted " .. tostring(M.hash())
end

local last_step

-- What workers need to follow the last delta. Nothing if a whole configuration was posted since.
function M.last_step()
  if not last_step or last_step.to ~= get(POSITION) then
    local encoded = get(STEP)
    last_step = encoded and buffer.decode(encoded)
  end
  return last_step
end

-- The entity as it is stored, with nulls and unresolved vault references.
function M.entity(section, id)
  local key = get(internals.item_prefix(section, ALL_WORKSPACES) .. id)
  local encoded = key and get(key)
  return encoded and buffer.decode(encoded)
end

-- Nothing for an entity that no delta has stored.
function M.digest(section, id)
  return get(digest_key(section, id))
end

function M.ids(section)
  return suffixes(internals.item_prefix(section, ALL_WORKSPACES))
end

-- Iterates over the ids in `section` whose `field` refers to `id`.
function M.referrers(section, field, id)
  return suffixes(internals.referrer_prefix(section, ALL_WORKSPACES, field, id))
end

-- The id of the entity that has this value in a unique field.
function M.holder(section, field, value)
  local key = get(internals.unique_key(section, ALL_WORKSPACES, field, value))
  return key and key:match("[^|]*$")
end

function M.save_part(name, text)
  return lmdb.set(PARTS .. name, text)
end

function M.part(name)
  return get(PARTS .. name)
end

-- LMDB refuses to delete a key that is not there, so this transaction writes each one first.
local function begin()
  local txn = transaction.begin()
  local set = txn.set
  function txn.set(self, key, value)
    set(self, key, value or "")
    if not value then
      set(self, key, nil)
    end
  end
  return txn
end

local function without_parts()
  local txn = begin()
  for name in suffixes(PARTS) do
    txn:set(PARTS .. name, nil)
  end
  return txn
end

function M.drop_parts()
  assert(without_parts():commit())
end

-- Returns a transaction that is ready to commit.
function M.transaction(changes, hash, step)
  local txn = without_parts()
  -- All deletions go first, as one entity may take over another's index key.
  for _, change in ipairs(changes) do
    pace()
    if change.old then
      assert(internals.delete_entity(txn, change.section, change.old))
    end
  end
  for _, change in ipairs(changes) do
    pace()
    if change.new then
      assert(internals.insert_entity(txn, change.section, change.new))
    end
    txn:set(digest_key(change.section, change.id), change.digest)
  end
  txn:set(constants.DECLARATIVE_HASH_KEY, hash)
  txn:set(POSITION, step.to)
  txn:set(STEP, buffer.encode(step))
  return txn
end

return M
