-- A job is a line, as job-line.ts writes it. The queue is one sorted set of `PLACE TAB LINE` in the order of its
-- bytes, where a place is the job's host, a space, its priority and its arrival. `active` has a claimed job's entry,
-- after its session and a space, under the job's id.
--#include parts/hosts.lua
--#include parts/progress.lua

-- The most jobs that one call moves into the queue from `later` or `held`, so that no call takes long.
local MOVE_LIMIT = 5000

local function id_of(line)
  return string.sub(line, 1, ID_CHARS)
end

local function line_of(entry)
  return string.sub(entry, string.find(entry, '\t', 1, true) + 1)
end

local function put_entry(host_name, entry)
  redis.call('ZADD', key.queue, '0', entry)
  local host = host_of(host_name)
  host.queued = host.queued + 1
  add('queued', 1)
end

-- Queues a job at the back of its priority, and returns its route.
local function enqueue(line)
  local host_name, priority, route = string.match(line, '^\t([^\t]*)\t([^\t]*)\t%d+\t([^\t]*)', ID_CHARS + 1)
  put_entry(host_name, string.format('%s %06x%010x\t', host_name, 1000000 - priority, next_arrival()) .. line)
  return route
end

local function enqueue_later(line, after_ms)
  redis.call('ZADD', key.later, now_ms + after_ms, string.format('%010x\t', next_arrival()) .. line)
  add('queued', 1)
end

-- Queues the delayed jobs that are due, and returns when the next one is.
local function admit_due()
  local due = redis.call('ZRANGE', key.later, '-inf', now_ms, 'BYSCORE', 'LIMIT', 0, MOVE_LIMIT)
  if #due > 0 then
    redis.call('ZREMRANGEBYRANK', key.later, 0, #due - 1)
    add('queued', -#due)
    for _, entry in ipairs(due) do enqueue(line_of(entry)) end
  end
  return (select(2, first_of(key.later)))
end

-- Moves up to `most` jobs from the front of a host's queue to a session, and returns their lines.
local function claim(session, host_name, most)
  local host = host_of(host_name)
  local limit = math.min(most, host.queued, allowance())
  if limit <= 0 then return {} end
  local front = '[' .. host_name .. ' '
  local entries = redis.call('ZRANGE', key.queue, front, '(' .. host_name .. '!', 'BYLEX', 'LIMIT', 0, limit)
  redis.call('ZREMRANGEBYLEX', key.queue, front, '[' .. entries[#entries])
  local lines, fields = {}, {}
  for index, entry in ipairs(entries) do
    lines[index] = line_of(entry)
    fields[2 * index - 1] = id_of(lines[index])
    fields[2 * index] = session .. ' ' .. entry
  end
  call_sliced('HSET', key.active, fields)
  host.queued = host.queued - #lines
  add('queued', -#lines)
  add('active', #lines)
  return lines
end

-- Takes a job from the session that claimed it, and returns its entry.
local function unclaim(id)
  local claimed = redis.call('HGET', key.active, id)
  redis.call('HDEL', key.active, id)
  add('active', -1)
  return string.sub(claimed, string.find(claimed, ' ', 1, true) + 1)
end

-- Returns a claimed job to its place in the queue.
local function release(id)
  local entry = unclaim(id)
  put_entry(string.match(entry, '^[^ ]*'), entry)
end
