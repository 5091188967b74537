-- Answers with a status, where request-termination is taken by a user's plugin.
return function(args)
  return kong.response.exit(args.status)
end
