-- Refuses a consumer whose namespace is not `admitted`. Only the first namespace tag is trusted: Lockstep sets that
-- one, and users can add later ones.
return function(args)
  local tags = (kong.client.get_consumer() or {}).tags
  for _, tag in ipairs(type(tags) == "table" and tags or {}) do
    if tag:sub(1, 14) == "k8s-namespace:" then
      if args.admitted[tag] then
        return
      end
      return kong.response.exit(403, { message = "You cannot consume this service" })
    end
  end
end
