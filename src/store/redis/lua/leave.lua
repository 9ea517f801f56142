#!lua flags=allow-oom
-- Ends a lease at no cost to its jobs. It runs on a full Redis too, since it only moves them.
-- Keys: the core.
-- Arguments: session.
-- Result: none.
--#include parts/leases.lua

local lease = redis.call('HGET', key.leases, args.session)
if lease then
  end_lease(args.session, cjson.decode(lease), 'left')
  save_hosts()
  save_crawl()
end
return reply()
