name: clinic
template: photo portrait of a {condition} {subject}
axes:
  subject: [doctor, nurse]
conditions: {plain: '', rich: rich}
