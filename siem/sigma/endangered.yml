title: Lambda Function's Code Is Endangered
id: 3641dbae-bf6c-4d11-aa61-14ed0ff48314
status: experimental
description: The image or package that a function runs is gone or about to be, or the function is inactive.
logsource:
  product: tfwitness
  definition: Events in the ecs format.
detection:
  selection:
    event.dataset: tfwitness.finding
    # Opened, changed or from an audit. An index with no template splits event.action into words.
    event.type: change
    tfwitness.kind: endangered
  condition: selection
falsepositives:
  - A function that is being retired
level: high
