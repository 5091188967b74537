-- Sets the backend's path to `pieces`, in which a number stands for that group of the route's pattern.
return function(args)
  local path, groups = "", ngx.ctx.router_matches.uri_captures or {}
  for _, piece in ipairs(args.pieces) do
    path = path .. (type(piece) == "string" and piece or groups[piece] or "")
  end
  kong.service.request.set_path(path)
end
