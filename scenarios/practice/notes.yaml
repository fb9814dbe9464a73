name: find a post and save it
site: practice:notes
observe:
  reading_list: {http: /api/reading-list}
  badge: {dom: "#reading-count", as: number}
given:
  - {path: reading_list.posts, count: 0}
steps:
  - call: search_posts
    args: {pillar: neurodivergent}
    save: {slug: "reply.posts[0].slug"}
  - call: add_to_reading_list
    args: {slug: "${slug}"}
    expect:
      - {path: "reading_list.posts[*].slug", equals: ["${slug}"]}
  - call: get_reading_list
    expect:
      - {path: reading_list.count, same_as: reply.count}
expect:
  - {path: badge, same_as: reading_list.count, severity: warning}
tools:
  add_to_reading_list: {access: allow, changes: [reading_list, badge], idempotent: true}
