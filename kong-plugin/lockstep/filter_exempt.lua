-- Gives `group` to requests that have no consumer to check, so that the acl plugin lets them pass.
return function(args)
  if args.all or kong.request.get_method() == "OPTIONS" then
    kong.ctx.shared.authenticated_groups = { args.group }
  end
end
