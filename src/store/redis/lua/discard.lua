#!lua flags=allow-oom
-- Replaces a crawl by an empty one, unless a live worker is on it. The old shards are listed in `trash`, by the
-- crawl's id, until someone has deleted them.
-- Keys: the core, and trash.
-- Arguments: dead, newId, format, shards.
-- Result: whether it was replaced.
--#include parts/begin.lua
--#include parts/leases.lua

for _, lease in pairs(read_leases()) do
  if spent(lease) <= 1 and not is_known_dead(lease, args.dead) then return reply(false) end
end
for _, name in ipairs(KEYS) do
  if name ~= key.trash then redis.call('UNLINK', name) end
end
if ledger.shards > 0 then redis.call('HSET', key.trash, ledger.id, ledger.shards) end
begin_crawl()
return reply(true)
