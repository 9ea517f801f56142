#!lua flags=no-writes
-- Reads the hosts that workers hold, and then those that wait.
-- Keys: the core.
-- Arguments: limit.
-- Result: a list of HostState.
--#include parts/leases.lua

local states, listed = {}, {}

local function list(names)
  for _, name in ipairs(names) do
    if #states < args.limit and not listed[name] then
      listed[name] = true
      local host = host_of(name)
      states[#states + 1] = {
        host = name,
        queued = host.queued,
        slots = holdings(host),
        waitMs = math.max(0, host.restUntilMs - now_ms),
        pace = host.pace and host.pace.data,
      }
    end
  end
end

for _, session in ipairs(redis.call('HKEYS', key.leases)) do list(hosts_of(session)) end
list(redis.call('ZRANGE', key.ready, '-inf', '+inf', 'BYSCORE', 'LIMIT', 0, args.limit))
return reply(states)
