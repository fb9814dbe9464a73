# Adds one variant to an empty cart, checks the cart, and empties it again. It needs --variant.
name: shopify-cart
observe:
  root: {js: "window.Shopify?.routes?.root", default: /}
  cart: {http: "${root}cart.js", ignore: [token, "items[*].key"]}
given:
  - {path: cart.item_count, equals: 0}
steps:
  - call: search_catalog
    optional: true
    args: {catalog: {query: a}}
    expect: {path: reply, exists: true}
  # Live stores have add_to_cart and update_cart_lines. Shopify's page lists update_cart, which does the work of both.
  - call: add_to_cart
    optional: true
    args: &one {cart: {line_items: [{item: {id: "gid://shopify/ProductVariant/${env:CROSSCHECK_VARIANT}"}, quantity: 1}]}}
    # Other lines may appear, such as a free gift. What this tool replies is not documented, so only the cart is checked.
    expect: &added {path: "cart.items[?@.variant_id == ${env:CROSSCHECK_VARIANT}].quantity", equals: [1]}
  - call: update_cart
    optional: true
    args: *one
    expect:
      - *added
      - {path: cart.currency, same_as: reply.total_price.currency}
      - {path: cart.total_price, same_as: reply.total_price.amount, severity: warning}
  - call: get_cart
    save: {line: "reply.line_items[0].id"}
    expect:
      - {path: cart.item_count, same_as: reply.item_count}
      - {path: cart.currency, same_as: reply.total_price.currency}
      - {path: cart.total_price, same_as: reply.total_price.amount}
  - call: update_cart_lines
    optional: true
    args: {cart: {line_items: [{id: "${line}", quantity: 2}]}}
    expect: {path: "cart.items[*].quantity", contains: 2}
  - call: cancel_cart
    expect:
      - {path: cart.item_count, equals: 0}
      - {path: cart.total_price, equals: 0}
tools:
  search_catalog: {changes: []}
  get_cart: {changes: []}
  add_to_cart: &writes {changes: [cart], fails_when: {path: reply.updated, equals: false}}
  update_cart_lines: *writes
  update_cart: *writes
  cancel_cart: {changes: [cart]}
