# Every item of a JSON API that pages with a cursor.
#   antcrawl crawl examples/api.yaml -o products.json
start: http://127.0.0.1:8321/api/products
routes:
  api:
    each: $.items[*]
    follow: { select: $.cursor, url: "/api/products?cursor={}" }
