local function refuse()
  return nil, "the lockstep plugin only needs to be loaded, and cannot be attached to anything"
end

return {
  name = "lockstep",
  fields = { { config = { type = "record", fields = {} } } },
  entity_checks = { { custom_entity_check = { field_sources = { "name" }, fn = refuse } } },
}
