-- Draws one of `shares` by weight. A share goes to its `upstream` or fails with its `status`. What is left of `total`
-- goes on unchanged.
return function(args)
  local draw = math.random(args.total)
  for index, share in ipairs(args.shares) do
    draw = draw - share.weight
    if draw <= 0 then
      if not share.upstream or not kong.service.set_upstream(share.upstream) then
        return kong.response.exit(share.status or 503)
      end
      kong.ctx.plugin.share = index
      return
    end
  end
end
