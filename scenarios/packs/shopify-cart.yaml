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
  # A store has update_cart, or else add_to_cart and update_cart_lines.
  - call: update_cart
    optional: true
    args: {cart: {line_items: [{item: {id: "gid://shopify/ProductVariant/${env:CROSSCHECK_VARIANT}"}, quantity: 1}]}}
    expect: &added
      # Other lines may appear, such as a free gift.
      - {path: "cart.items[?@.variant_id == ${env:CROSSCHECK_VARIANT}].quantity", equals: [1]}
      - {path: cart.currency, same_as: reply.total_price.currency}
      - {path: cart.total_price, same_as: reply.total_price.amount, severity: warning}
  # Shopify documents no arguments for the other two, so theirs are fitted to the store's schema.
  - call: add_to_cart
    optional: true
    make_up: true
    args: {variant_id: "gid://shopify/ProductVariant/${env:CROSSCHECK_VARIANT}", quantity: 1}
    expect: *added
  - call: get_cart
    save: {line: "reply.line_items[0].id"}
    expect:
      - {path: cart.item_count, same_as: reply.item_count}
      - {path: cart.currency, same_as: reply.total_price.currency}
      - {path: cart.total_price, same_as: reply.total_price.amount}
  - call: update_cart_lines
    optional: true
    make_up: true
    args: {line_id: "${line}", quantity: 2}
    expect: {path: "cart.items[*].quantity", contains: 2}
  - call: cancel_cart
    expect:
      - {path: cart.item_count, equals: 0}
      - {path: cart.total_price, equals: 0}
tools:
  search_catalog: {changes: []}
  get_cart: {changes: []}
  update_cart: {changes: [cart], fails_when: {path: reply.updated, equals: false}}
  add_to_cart: {changes: [cart]}
  update_cart_lines: {changes: [cart]}
  cancel_cart: {changes: [cart]}
