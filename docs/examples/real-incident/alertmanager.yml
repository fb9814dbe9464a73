route:
  receiver: pager
  group_by: [alertname, fork]
  routes:
    # A twin shows the fault on purpose, and must wake nobody.
    - matchers: ['fork!=""', 'fork!="live"']
      receiver: nobody
receivers:
  - name: pager # add your pagerduty_configs or slack_configs here
  - name: nobody
