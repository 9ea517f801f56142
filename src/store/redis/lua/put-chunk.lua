#!lua
-- Stores a chunk of records in a shard. It is no part of the log until a sync publishes it.
-- Keys: the shard's chunks.
-- Arguments: leastSize, id, text.
-- Result: null. It raises LOST if the shard has fewer chunks than the core has counted.
--#include parts/call.lua

if redis.call('HLEN', key.chunks) < args.leastSize then return redis.error_reply('LOST state') end
redis.call('HSET', key.chunks, args.id, args.text)
return 'null'
