-- Answers with a redirect. What the arguments leave out is as in the request.
return function(args)
  local scheme = args.scheme or kong.request.get_scheme()
  local default = scheme == "https" and 443 or 80
  local port = args.port
  if not port then
    -- Of several listeners: the one that Host names, else the one that Kong's own port maps to, else the first.
    local ports = {}
    for _, one in ipairs(args.listeners[scheme]) do
      ports[one] = one
    end
    local named = tonumber((ngx.var.http_host or ""):match(":(%d+)$")) or default
    port = ports[named] or ports[ngx.ctx.host_port] or args.listeners[scheme][1] or default
  end
  local path, fragment = (args.path or kong.ctx.plugin.path or kong.request.get_raw_path()):match("^([^#]*)(.*)")
  local query = kong.request.get_raw_query()
  local url = scheme .. "://" .. (args.host or kong.request.get_host()) .. (port == default and "" or ":" .. port)
    .. path .. (query == "" and "" or (path:find("?", 1, true) and "&" or "?") .. query) .. fragment
  return kong.response.exit(args.status, "", { Location = url })
end
