title: tfwitness Heartbeat
id: 42622ebc-63b6-4902-a8c8-7e7c2581559b
name: tfwitness_heartbeat
status: experimental
description: The summary that ends each pass. It is here to be counted, and is no alert.
logsource:
  product: tfwitness
  definition: Events in the ecs format.
detection:
  selection:
    event.dataset: tfwitness.summary
  condition: selection
level: informational
---
title: tfwitness Heartbeat Lost
id: b2498306-b456-44e6-b07e-d9931fb0f0f7
status: experimental
description: >-
  No pass has ended for three of the default intervals, so nothing watches for drift. Widen the timespan for
  a longer interval or the timer. With several hosts, make one rule for each observer.hostname.
  Do not use a converted query that counts by time bucket, as pySigma's ES|QL does: a window with no events
  has no bucket, so it never fires. Put the rule above into an OpenSearch monitor or a Kibana query rule,
  which alerts on a count below 1.
correlation:
  type: event_count
  rules: [tfwitness_heartbeat]
  group-by: []
  timespan: 15m
  condition:
    lt: 1
falsepositives:
  - Maintenance of the host or of the shipper
level: high
