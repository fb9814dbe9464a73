name: one candle in the cart
site: practice:shopfront
observe:
  root: {js: "window.Shopify?.routes?.root", default: /}
  cart: {http: "${root}cart.js", ignore: [token, "items[*].key"]}
given:
  - {path: cart.item_count, equals: 0}
steps:
  - call: update_cart
    args: {cart: {line_items: [{item: {id: "gid://shopify/ProductVariant/41000000000001"}, quantity: 1}]}}
    expect:
      - {path: cart.item_count, equals: 1}
      - {path: cart.total_price, equals: 1800}
tools:
  update_cart: {changes: [cart]}
  proceed_to_checkout: {access: confirm}
