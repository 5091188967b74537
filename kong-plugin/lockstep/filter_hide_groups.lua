-- Takes the groups that match `pattern`, which are Lockstep's own, out of the header that the acl plugin sets.
return function(args)
  local groups = ngx.req.get_headers(0)["x-consumer-groups"]
  if type(groups) ~= "string" then
    return
  end
  groups = (", " .. groups):gsub(", " .. args.pattern .. "[^,]*", ""):sub(3)
  if groups == "" then
    kong.service.request.clear_header("X-Consumer-Groups")
  else
    kong.service.request.set_header("X-Consumer-Groups", groups)
  end
end
