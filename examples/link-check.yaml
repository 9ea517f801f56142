# A link check for CI. With no routes every page is a record, and a broken link's has an error and a referrer.
#   antcrawl crawl examples/link-check.yaml -o links.csv
start: http://127.0.0.1:8321/
checkExternal: true
maxFailures: 0 # exit with code 3 if any link is broken
