#!lua flags=allow-oom
-- Lists a crawl's name. It is a script so that it runs on a full Redis too.
-- Keys: crawls, the set of all names.
-- Arguments: name.
-- Result: null.
--#include parts/call.lua

redis.call('SADD', key.crawls, args.name)
return 'null'
