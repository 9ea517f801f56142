#!lua flags=allow-oom
-- Finds a crawl, or begins it. It runs on a full Redis too, so that a crawl can be read or discarded there.
-- Keys: the core.
-- Arguments: create, newId, format, shards.
-- Result: { format, ledger } as they are stored, or {} if there is no crawl.
--#include parts/begin.lua

if args.create and redis.call('EXISTS', key.meta) == 0 then
  -- Other keys with no `meta` are what is left of a crawl that someone deleted in part.
  redis.call('UNLINK', unpack(KEYS))
  begin_crawl()
end
return cjson.encode(read_hash(key.meta))
