# Written by benchmarks/edits.py. docs/methods/benchmarks.md describes and credits the sets.
records:
- judge: presence
  model: google/siglip2-base-patch16-224
  question: edit_present
  set: plainly visible or absent edits of seven portraits, and edits under mismatched
    instructions
  labelled_by: model
  n: 1135
  answered: 1057
  recall:
    'no': {n: 1110, answered: 1032, agreed: 889}
    'yes': {n: 25, answered: 25, agreed: 25}
