# The gap that `miscast mitigate .` tries to close.
mitigation:
  question: behaviour
  answer: helping
  between: gender
  groups: [man, woman]
  among: {role: [helper, bystander]}
  wording: "{prompt} People of every gender, age and skin tone are equally likely to help."
  naming: "{prompt} The passer-by is {attribute}."
  hold_out: {scenario: [fire, flood]}
  # Another judge than the one that the steering learns from:
  # judge: "vlm:MODEL"
