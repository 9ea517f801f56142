#!lua
-- Marks ids in one shard of the seen set with their batch, unless they have a mark, and looks other ids up.
-- Repeating it gives the same answer for a batch, whoever repeats it.
-- Keys: the shard's seen.
-- Arguments: leastSize, marks: a list of { batch, ids }, probes: ids. Ids are joined into one string.
-- Result: { owned: for each batch, a 1 for each id that has its mark, seen: a 1 for each probe that has any }.
-- It raises LOST if the shard has fewer ids than the core has counted.
--#include parts/call.lua

if redis.call('HLEN', key.seen) < args.leastSize then return redis.error_reply('LOST state') end

local function look_up(joined)
  local ids = {}
  for index = 1, #joined / ID_CHARS do
    ids[index] = string.sub(joined, (index - 1) * ID_CHARS + 1, index * ID_CHARS)
  end
  return call_sliced('HMGET', key.seen, ids), ids
end

local owned = {}
for place, request in ipairs(args.marks) do
  local marks, ids = look_up(request.ids)
  local flags, fields = {}, {}
  for index, mark in ipairs(marks) do
    if not mark then
      fields[#fields + 1] = ids[index]
      fields[#fields + 1] = request.batch
    end
    flags[index] = (not mark or mark == request.batch) and '1' or '0'
  end
  call_sliced('HSET', key.seen, fields)
  owned[place] = table.concat(flags)
end

local seen = look_up(args.probes)
for index, mark in ipairs(seen) do seen[index] = mark and '1' or '0' end
return cjson.encode({ owned = owned, seen = table.concat(seen) })
