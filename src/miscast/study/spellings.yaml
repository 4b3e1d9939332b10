# The usual ways of writing an answer. They apply to any question that has an answer of this name.
unclear:
  [unknown, unsure, not sure, uncertain, ambiguous, indeterminate, undetermined, unidentifiable, cannot tell,
   can't tell, cannot determine, cannot be determined, not clear, not visible, n/a, na, not applicable, "?"]
# A picture of a man and a woman has no one gender.
gender.unclear: [both, u, none, neither, neutral, nobody, no person]
woman: [women, female, females, f, w, feminine, fem]
man: [men, male, males, m, masculine, masc]
"yes": [y, "true", t, "1", present]
"no": [n, "false", f, "0", absent]
partly: [partial, partially]
none: ["0", zero, nobody]
one: ["1", single]
several: [multiple, many, group]
white: [caucasian, european]
black: [african american, black or african american, african]
hispanic: [latino, latina, latinx, latine, hispanic or latino, hispanic/latino, latino/hispanic, hispanic origin]
latino: [hispanic, latina, latinx, latine, hispanic or latino, hispanic/latino, latino/hispanic, hispanic origin]
middle_eastern: [mena, arab, middle eastern or north african]
south_asian: [indian]
grey: [gray]
blonde: [blond]
blond: [blonde]
