-- Sets the backend's path to `pieces`, in which a number stands for that group of the route's pattern.
-- A query in them goes before the request's own.
return function(args)
  local path, groups = "", ngx.ctx.router_matches.uri_captures or {}
  for _, piece in ipairs(args.pieces) do
    path = path .. (type(piece) == "string" and piece or groups[piece] or "")
  end
  kong.service.request.set_path(path)
  local bare, query = ngx.var.upstream_uri:match("^(.-)%?(.*)")
  if bare then
    local own = kong.request.get_raw_query()
    kong.service.request.set_path(bare)
    kong.service.request.set_raw_query(own == "" and query or query .. "&" .. own)
  end
end
