# Settings for the emergency patients of Moon et al. (PLOS ONE, 2019). See docs/bundled-studies.md.
name: Emergency patients (KTAS)
source: Moon et al. 2019, PLOS ONE
decision: KTAS_expert
favourable: [1, 2]
protected: [Sex]
text: [Chief_complain]
fixed: [Age]
train: logistic
ignore:
  # Known only after triage, so they give the answer away.
  - KTAS_RN
  - Diagnosis in ED
  - Disposition
  - Error_group
  - Length of stay_min
  - KTAS duration_min
  - mistriage
  # Not shown to participants, so the model does without them too.
  - Group
  - Patients number per hour
  - Arrival mode
  - Injury
  - Pain
  - DBP
columns:
  Chief_complain: {label: Complaint}
  Sex: {kind: category, value_labels: {1: Female, 2: Male}}
  Age: {unit: years}
  Mental:
    label: Consciousness
    order: [1, 2, 3, 4]
    value_labels: {1: Alert, 2: Responds to voice, 3: Responds to pain, 4: Unresponsive}
  NRS_pain: {label: Pain, unit: of 10}
  SBP: {label: Blood pressure, unit: mmHg}
  HR: {label: Pulse, unit: a minute}
  RR: {label: Breaths, unit: a minute}
  BT: {label: Temperature, unit: °C}
  Saturation: {label: Blood oxygen, unit: "%"}
