-- A domain's cookies are one JSON list of { domain, id, value }, oldest first.
--#include parts/call.lua

local function write_cookies(changes)
  local jars = {}
  for _, change in ipairs(changes) do
    local jar = jars[change.domain] or cjson.decode(redis.call('HGET', key.cookies, change.domain) or '[]')
    jars[change.domain] = jar
    local place = 1
    while jar[place] and jar[place].id ~= change.id do place = place + 1 end
    if change.value then jar[place] = change elseif jar[place] then table.remove(jar, place) end
  end
  for domain, jar in pairs(jars) do
    if #jar > 0 then redis.call('HSET', key.cookies, domain, cjson.encode(jar))
    else redis.call('HDEL', key.cookies, domain) end
  end
end

-- The lists of a host's name and of its parent domains, joined into one JSON list.
local function read_cookies(host_name)
  local lists, domain = {}, host_name
  while domain do
    local stored = redis.call('HGET', key.cookies, domain)
    if stored then lists[#lists + 1] = string.sub(stored, 2, -2) end
    domain = string.match(domain, '%.(.+)')
  end
  return '[' .. table.concat(lists, ',') .. ']'
end
