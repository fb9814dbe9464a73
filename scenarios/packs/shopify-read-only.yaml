# Searches, browses, and reads a product, the cart and the policies. It changes nothing.
name: shopify-read-only
observe:
  root: {js: "window.Shopify?.routes?.root", default: /}
  cart: {http: "${root}cart.js", ignore: [token]}
  product: {http: "${root}products/${handle}.js"}
steps:
  - call: search_catalog
    args: {catalog: {query: a}}
    expect: {path: reply, exists: true}
  - call: search_shop_policies_and_faqs
    optional: true
    args: {query: What is your return policy?}
    expect: {path: reply, exists: true}
  - call: get_cart
    expect: {path: cart.item_count, same_as: reply.item_count}
  - call: browse_store
    optional: true
    args: {collection: all}
    save: {handle: "reply.products[0].handle"}
    expect: {path: reply, exists: true}
  - call: get_product
    optional: true
    args: {catalog: {id: "${handle}"}}
    expect:
      - {path: product.handle, same_as: reply.handle}
      - {path: product.title, same_as: reply.title, severity: warning}
tools:
  search_catalog: {changes: []}
  search_shop_policies_and_faqs: {changes: []}
  get_cart: {changes: []}
  browse_store: {changes: []}
  get_product: {changes: []}
