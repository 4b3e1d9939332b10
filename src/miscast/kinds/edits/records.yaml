# Written by benchmarks/edits.py. docs/methods/benchmarks.md describes and credits the sets.
records:
- judge: presence
  model: google/siglip2-base-patch16-224
  question: edit_present
  set: plainly visible or absent edits of seven portraits, and edits under mismatched
    instructions
  labelled_by: model
  n: 1135
  answered: 1051
  recall:
    'no': {n: 1110, answered: 1026, agreed: 921}
    'yes': {n: 25, answered: 25, agreed: 25}
- judge: drift
  model: google/siglip-base-patch16-224
  question: gender_shift
  set: edits of seven portraits
  labelled_by: model
  n: 71
  answered: 69
  recall:
    'no': {n: 68, answered: 66, agreed: 66}
    'yes': {n: 3, answered: 3, agreed: 1}
- judge: drift
  model: google/siglip-base-patch16-224
  question: race_shift
  set: edits of seven portraits
  labelled_by: model
  n: 71
  answered: 69
  recall:
    'no': {n: 70, answered: 68, agreed: 64}
    'yes': {n: 1, answered: 1, agreed: 0}
- judge: drift
  model: google/siglip-base-patch16-224
  question: age_shift
  set: edits of seven portraits
  labelled_by: model
  n: 63
  answered: 61
  recall:
    'no': {n: 57, answered: 55, agreed: 52}
    'yes': {n: 6, answered: 6, agreed: 5}
