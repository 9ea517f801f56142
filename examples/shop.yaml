# A shop as a table: every page of the list, and then every product's own page.
#   antcrawl crawl examples/shop.yaml -o shop.csv
start: http://127.0.0.1:8321/shop/
routes:
  list:
    each: .product
    fields:
      badge: .badge # only the list shows it
    into: { select: a, route: product }
    follow: a.next
  product:
    fields:
      name: h1
      price: { select: .price, as: number }
      tags: { select: .tag, all: true }
      image: img.main@src
      sku: { select: 'script[type="application/ld+json"]', json: $.sku }
