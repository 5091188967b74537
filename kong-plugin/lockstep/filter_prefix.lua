-- Replaces the first `length` bytes of the path, for the backend and for filter_redirect.
-- The first `told` bytes go in X-Forwarded-Prefix, as they would with strip_path.
return function(args)
  local path = kong.request.get_path()
  if args.length > 0 and (ngx.var.upstream_x_forwarded_prefix or "") == "" then
    ngx.var.upstream_x_forwarded_prefix = path:sub(1, args.told)
  end
  path = path == "/" and "" or path:sub(args.length + 1)
  -- A prefix may end within a segment.
  if args.slash and path:find("^[^/]") then
    path = "/" .. path
  end
  -- The path was decoded, except for reserved characters.
  path = args.replacement .. path:gsub("[^%w%-._~/%%!$&'()*+,;=:@]", function(character)
    return string.format("%%%02X", character:byte())
  end)
  kong.ctx.plugin.path = path == "" and "/" or path
  kong.service.request.set_path(kong.ctx.plugin.path)
end
