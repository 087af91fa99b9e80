title: Critical Terraform Finding Opened
id: 16635118-d289-4761-8ae0-2a5914b96e65
status: experimental
description: >-
  A difference in who has access or what code runs, which Terraform hides or cannot mend, or a
  fabricated change that would destroy a repository. It also catches one that became critical,
  and what the timer's audit writes. Group alerts by tfwitness.id.
logsource:
  product: tfwitness
  definition: Events in the ecs format.
detection:
  selection:
    event.dataset: tfwitness.finding
    # Opened, changed or from an audit. An index with no template splits event.action into words.
    event.type: change
    tfwitness.severity: critical
  condition: selection
falsepositives:
  - An emergency change that was made by hand on purpose
level: critical
