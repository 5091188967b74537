-- Kong's router takes the port from Host, which the caller writes. This refuses by the port that was connected to.
return function(args)
  for _, port in ipairs(args.refused) do
    if tonumber(ngx.var.server_port) == port then
      return kong.response.exit(404, { message = "no Route matched with those values" })
    end
  end
end
