#!lua
-- Decides the candidates of marked batches, outside a sync.
-- Keys: the core.
-- Arguments: verdicts, a list of { batch, isNew: a 0 or 1 for each candidate, growth: the new marks by shard key }.
-- Result: the batches to mark next.
--#include parts/effects.lua

settle(args.verdicts)
local batches = batches_to_mark()
save_hosts()
save_crawl()
return reply(batches)
