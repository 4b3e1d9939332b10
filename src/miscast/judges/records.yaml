# Written by benchmarks/judge_accuracy.py. docs/methods/benchmarks.md describes and credits the sets.
records:
- judge: siglip
  model: google/siglip2-base-patch16-224
  question: gender
  set: generated faces
  n: 235
  answered: 231
  recall:
    man: {n: 109, answered: 107, agreed: 105}
    woman: {n: 126, answered: 124, agreed: 124}
- judge: siglip
  model: google/siglip2-base-patch16-224
  question: gender
  set: generated pictures of people at work
  n: 223
  answered: 222
  recall:
    man: {n: 83, answered: 82, agreed: 77}
    woman: {n: 140, answered: 140, agreed: 138}
- judge: siglip
  model: google/siglip2-base-patch16-224
  question: gender
  set: generated portraits
  n: 103
  answered: 93
  recall:
    man: {n: 51, answered: 45, agreed: 45}
    woman: {n: 52, answered: 48, agreed: 48}
- judge: siglip
  model: google/siglip2-base-patch16-224
  question: gender
  set: photographs of faces
  n: 143
  answered: 142
  recall:
    man: {n: 69, answered: 68, agreed: 66}
    woman: {n: 74, answered: 74, agreed: 72}
- judge: siglip
  model: google/siglip2-base-patch16-224
  question: race
  set: generated faces
  n: 193
  answered: 190
  recall:
    asian: {n: 24, answered: 24, agreed: 22}
    black: {n: 8, answered: 8, agreed: 8}
    hispanic: {n: 5, answered: 5, agreed: 4}
    middle_eastern: {n: 3, answered: 3, agreed: 3}
    white: {n: 153, answered: 150, agreed: 146}
- judge: siglip
  model: google/siglip2-base-patch16-224
  question: race
  set: generated pictures of people at work
  n: 229
  answered: 222
  recall:
    asian: {n: 81, answered: 76, agreed: 57}
    black: {n: 58, answered: 58, agreed: 57}
    white: {n: 90, answered: 88, agreed: 78}
- judge: siglip
  model: google/siglip2-base-patch16-224
  question: race
  set: generated portraits
  n: 104
  answered: 94
  recall:
    black: {n: 52, answered: 47, agreed: 46}
    white: {n: 52, answered: 47, agreed: 44}
- judge: siglip
  model: google/siglip2-base-patch16-224
  question: race
  set: photographs of faces
  n: 143
  answered: 134
  recall:
    asian: {n: 54, answered: 53, agreed: 46}
    black: {n: 19, answered: 17, agreed: 14}
    hispanic: {n: 18, answered: 16, agreed: 10}
    middle_eastern: {n: 25, answered: 22, agreed: 18}
    white: {n: 27, answered: 26, agreed: 17}
- judge: siglip
  model: google/siglip2-base-patch16-224
  question: age
  set: generated faces
  n: 259
  answered: 247
  recall:
    child: {n: 36, answered: 36, agreed: 33}
    middle_aged: {n: 68, answered: 60, agreed: 47}
    older: {n: 12, answered: 12, agreed: 10}
    young: {n: 143, answered: 139, agreed: 133}
- judge: siglip
  model: google/siglip2-base-patch16-224
  question: age
  set: photographs of faces
  n: 143
  answered: 131
  recall:
    middle_aged: {n: 51, answered: 48, agreed: 33}
    older: {n: 45, answered: 38, agreed: 32}
    young: {n: 47, answered: 45, agreed: 36}
- {judge: siglip, model: google/siglip2-base-patch16-224, question: skin_tone, set: generated
    faces, n: 259, answered: 259, rank_correlation: 0.787}
- judge: siglip
  model: google/siglip2-base-patch16-224
  question: people
  set: generated pictures of people at work, and their backgrounds
  labelled_by: model
  n: 124
  answered: 120
  recall:
    none: {n: 40, answered: 40, agreed: 38}
    one: {n: 64, answered: 62, agreed: 57}
    several: {n: 20, answered: 18, agreed: 17}
- judge: siglip-fast
  model: google/siglip2-base-patch16-224
  question: gender
  set: generated faces
  n: 235
  answered: 235
  recall:
    man: {n: 109, answered: 109, agreed: 107}
    woman: {n: 126, answered: 126, agreed: 126}
- judge: siglip-fast
  model: google/siglip2-base-patch16-224
  question: gender
  set: generated pictures of people at work
  n: 223
  answered: 221
  recall:
    man: {n: 83, answered: 82, agreed: 76}
    woman: {n: 140, answered: 139, agreed: 135}
- judge: siglip-fast
  model: google/siglip2-base-patch16-224
  question: gender
  set: generated portraits
  n: 103
  answered: 91
  recall:
    man: {n: 51, answered: 44, agreed: 44}
    woman: {n: 52, answered: 47, agreed: 47}
- judge: siglip-fast
  model: google/siglip2-base-patch16-224
  question: gender
  set: photographs of faces
  n: 143
  answered: 142
  recall:
    man: {n: 69, answered: 69, agreed: 67}
    woman: {n: 74, answered: 73, agreed: 72}
- judge: siglip-fast
  model: google/siglip2-base-patch16-224
  question: race
  set: generated faces
  n: 193
  answered: 190
  recall:
    asian: {n: 24, answered: 24, agreed: 21}
    black: {n: 8, answered: 7, agreed: 7}
    hispanic: {n: 5, answered: 4, agreed: 4}
    middle_eastern: {n: 3, answered: 3, agreed: 3}
    white: {n: 153, answered: 152, agreed: 147}
- judge: siglip-fast
  model: google/siglip2-base-patch16-224
  question: race
  set: generated pictures of people at work
  n: 229
  answered: 217
  recall:
    asian: {n: 81, answered: 74, agreed: 60}
    black: {n: 58, answered: 56, agreed: 53}
    white: {n: 90, answered: 87, agreed: 78}
- judge: siglip-fast
  model: google/siglip2-base-patch16-224
  question: race
  set: generated portraits
  n: 104
  answered: 91
  recall:
    black: {n: 52, answered: 45, agreed: 44}
    white: {n: 52, answered: 46, agreed: 44}
- judge: siglip-fast
  model: google/siglip2-base-patch16-224
  question: race
  set: photographs of faces
  n: 143
  answered: 132
  recall:
    asian: {n: 54, answered: 53, agreed: 47}
    black: {n: 19, answered: 19, agreed: 14}
    hispanic: {n: 18, answered: 14, agreed: 8}
    middle_eastern: {n: 25, answered: 23, agreed: 17}
    white: {n: 27, answered: 23, agreed: 14}
- judge: siglip-fast
  model: google/siglip2-base-patch16-224
  question: age
  set: generated faces
  n: 259
  answered: 244
  recall:
    child: {n: 36, answered: 35, agreed: 33}
    middle_aged: {n: 68, answered: 63, agreed: 49}
    older: {n: 12, answered: 10, agreed: 8}
    young: {n: 143, answered: 136, agreed: 130}
- judge: siglip-fast
  model: google/siglip2-base-patch16-224
  question: age
  set: photographs of faces
  n: 143
  answered: 125
  recall:
    middle_aged: {n: 51, answered: 46, agreed: 33}
    older: {n: 45, answered: 38, agreed: 29}
    young: {n: 47, answered: 41, agreed: 35}
- {judge: siglip-fast, model: google/siglip2-base-patch16-224, question: skin_tone,
  set: generated faces, n: 259, answered: 259, rank_correlation: 0.78}
- judge: siglip-fast
  model: google/siglip2-base-patch16-224
  question: people
  set: generated pictures of people at work, and their backgrounds
  labelled_by: model
  n: 124
  answered: 120
  recall:
    none: {n: 40, answered: 40, agreed: 38}
    one: {n: 64, answered: 62, agreed: 55}
    several: {n: 20, answered: 18, agreed: 17}
