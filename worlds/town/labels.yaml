# What people are shown for the town's own names.
labels:
  measures:
    invited: { unit: people, what: those who have heard of the event }
    accepted: { unit: people, what: those who mean to go }
    attended: { unit: people, what: those who stayed for half an hour or more }
  state:
    job: { values: { "false": none } }
    stayed: { label: time at the event, unit: ticks }
  outcomes:
    the evening is over: The evening is over.
