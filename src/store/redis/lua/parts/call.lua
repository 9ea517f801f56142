-- A script's keys, each named by its last word, its arguments, which are one JSON object, and the store's clock.

local key = {}
for _, name in ipairs(KEYS) do key[string.match(name, ':(%a+)$')] = name end

local args = cjson.decode(ARGV[1])

local time = redis.call('TIME')
local now_ms = time[1] * 1000 + math.floor(time[2] / 1000)

local ID_CHARS = 22
-- `unpack` fails near 8,000 values. It is even, so that a slice holds whole pairs.
local SLICE = 2000

-- Calls a command with any number of values. Returns the replies of all slices, joined if they are lists.
local function call_sliced(command, name, values)
  local replies = {}
  for first = 1, #values, SLICE do
    local reply = redis.call(command, name, unpack(values, first, math.min(first + SLICE - 1, #values)))
    if type(reply) == 'table' then
      for index = 1, #reply do replies[first + index - 1] = reply[index] end
    end
  end
  return replies
end

local function read_hash(name)
  local flat, fields = redis.call('HGETALL', name), {}
  for index = 1, #flat, 2 do fields[flat[index]] = flat[index + 1] end
  return fields
end

local function lines_of(text)
  local lines, start = {}, 1
  while start <= #text do
    local stop = string.find(text, '\n', start, true) or #text + 1
    lines[#lines + 1] = string.sub(text, start, stop - 1)
    start = stop + 1
  end
  return lines
end

-- The lowest member of a sorted set and its score, or nothing.
local function first_of(name)
  local first = redis.call('ZRANGE', name, 0, 0, 'WITHSCORES')
  return first[1], tonumber(first[2])
end
