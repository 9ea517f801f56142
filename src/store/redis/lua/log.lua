#!lua flags=no-writes
-- Reads failed or skipped requests.
-- Keys: the core.
-- Arguments: kind, after, limit.
-- Result: a list of `POSITION TAB JSON`.
--#include parts/crawl.lua

return reply(redis.call('ZRANGE', key[args.kind], args.after + 1, '+inf', 'BYSCORE', 'LIMIT', 0, args.limit))
