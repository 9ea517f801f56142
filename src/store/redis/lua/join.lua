#!lua
-- Gives a worker a lease, unless a repeat of this call has.
-- Keys: the core.
-- Arguments: session, worker.
-- Result: none.
--#include parts/leases.lua

if redis.call('HEXISTS', key.leases, args.session) == 0 then
  renew(args.session, { worker = args.worker, seq = 0, spare = 0 })
  save_crawl()
end
return reply()
