#!lua
-- Changes the crawl's info.
-- Keys: the core.
-- Arguments: changes, a list of { name, json? }. One without json removes the name.
-- Result: none.
--#include parts/crawl.lua

for _, change in ipairs(args.changes) do
  if change.json then redis.call('HSET', key.info, change.name, change.json)
  else redis.call('HDEL', key.info, change.name) end
end
save_crawl()
return reply()
