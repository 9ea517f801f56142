#!lua
-- Queues failed jobs again, unless their failures are undone already.
-- Keys: the core.
-- Arguments: failures, a list of { position, job, counts: what undoes its counts }.
-- Result: none.
--#include parts/queue.lua

for _, failure in ipairs(args.failures) do
  if redis.call('ZREMRANGEBYSCORE', key.failed, failure.position, failure.position) == 1 then
    add_all(failure.counts)
    enqueue(failure.job)
  end
end
save_hosts()
save_crawl()
return reply()
