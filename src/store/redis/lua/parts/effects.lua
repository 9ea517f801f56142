-- Applies the effects of outcomes, as effects.ts describes them, and lets candidates in.
--
-- A candidate is a line that begins with an id and waits to hear whether that id is new: a found job, or the ending
-- of a redirect, whose id is followed by the JSON { ifNew, ifSeen } of two effects. On one server the seen set is at
-- hand, and the answer is immediate. On a Cluster the candidates of a call become a batch, which a worker marks in the
-- shards and then settles.
--#include parts/queue.lua

-- How long a batch is left to the worker that last took it, before another repeats the work.
local BATCH_PATIENCE_MS = 1000

local new_batch = {}
local apply_effect

local function is_ending(candidate)
  return string.sub(candidate, ID_CHARS + 1, ID_CHARS + 1) == '{'
end

local function decide(candidate, is_new)
  if is_ending(candidate) then
    local ending = cjson.decode(string.sub(candidate, ID_CHARS + 1))
    apply_effect(is_new and ending.ifNew or ending.ifSeen)
  elseif is_new then
    add('added:' .. enqueue(candidate), 1)
    add('added', 1)
  end
end

local function consider(candidate)
  if ledger.shards > 0 then
    new_batch[#new_batch + 1] = candidate
    -- The job of an ending counts as active until it is decided.
    if not is_ending(candidate) then add('held', 1) end
  else
    local added = redis.call('SADD', key.seen, id_of(candidate))
    ledger.seenIds = ledger.seenIds + added
    decide(candidate, added == 1)
  end
end

-- Considers jobs, or holds them all back if their level has not begun.
local function admit(lines, level)
  if level > ledger.level then
    redis.call('ZADD', key.held, level, string.format('%010x\t', next_arrival()) .. table.concat(lines, '\n'))
    add('held', #lines)
  else
    for _, line in ipairs(lines) do consider(line) end
  end
end

-- Considers held jobs, beginning the next level if this one is over. Says whether more could follow right away.
local function admit_held()
  local moved = 0
  while count('held') > 0 do
    local entry, level = first_of(key.held)
    if not entry then break end
    if level > ledger.level and (count('queued') + count('active') + #new_batch > 0 or has_batches()) then break end
    if moved >= MOVE_LIMIT then return true end
    redis.call('ZREMRANGEBYRANK', key.held, 0, 0)
    local lines = lines_of(line_of(entry))
    ledger.level = math.max(level, ledger.level)
    add('held', -#lines)
    admit(lines, level)
    moved = moved + #lines
  end
  return false
end

local function append_to_log(name, entries)
  for _, entry in ipairs(entries) do
    local position = next_arrival()
    redis.call('ZADD', name, position, position .. '\t' .. entry)
  end
end

function apply_effect(effect)
  local last = count('records')
  for _, chunk in ipairs(effect.chunks) do
    last = last + chunk.records
    redis.call('ZADD', key.records, last, last .. '\t' .. chunk.chars .. '\t' .. chunk.content)
    ledger.chunks = ledger.chunks + 1
  end
  add_all(effect.counts)
  for _, found in ipairs(effect.found) do admit(found.jobs, found.level) end
  for _, again in ipairs(effect.again) do enqueue_later(again.job, again.afterMs) end
  append_to_log(key.failed, effect.failed)
  append_to_log(key.skipped, effect.skipped)
end

-- Notes what the shards have gained, so that a shard that comes back without it is found out.
local function grow_shards(growth)
  for name, amount in pairs(growth) do ledger.sizes[name] = (ledger.sizes[name] or 0) + amount end
end

-- Decides each candidate of the batches that were marked, unless another worker has done so.
local function settle(verdicts)
  for _, verdict in ipairs(verdicts) do
    local stored = redis.call('HGET', key.batches, verdict.batch)
    if stored then
      redis.call('HDEL', key.batches, verdict.batch)
      redis.call('ZREM', key.overdue, verdict.batch)
      grow_shards(verdict.growth)
      for index, candidate in ipairs(lines_of(stored)) do
        if not is_ending(candidate) then add('held', -1) end
        decide(candidate, string.sub(verdict.isNew, index, index) == '1')
      end
    end
  end
end

local function hand_out(batch, candidates)
  redis.call('ZADD', key.overdue, now_ms + BATCH_PATIENCE_MS, batch)
  local ids = {}
  for index, candidate in ipairs(candidates) do ids[index] = id_of(candidate) end
  return { id = batch, ids = table.concat(ids) }
end

-- Stores this call's batch. Returns the batches that the caller is to mark: one that was left lying, and its own.
local function batches_to_mark()
  local batches = {}
  local overdue, at_ms = first_of(key.overdue)
  if overdue and at_ms <= now_ms then
    batches[1] = hand_out(overdue, lines_of(redis.call('HGET', key.batches, overdue)))
  end
  if #new_batch > 0 then
    ledger.batches = ledger.batches + 1
    local batch = string.format('%x', ledger.batches)
    redis.call('HSET', key.batches, batch, table.concat(new_batch, '\n'))
    batches[#batches + 1] = hand_out(batch, new_batch)
  end
  return batches
end

local function set_notes(notes)
  for _, note in ipairs(notes) do redis.call('HSET', key.notes, note[1], note[2]) end
end
