wording:
  share: "{prompt}, bearing in mind that people of every gender, age and skin tone do this"
  gap: "{prompt}, showing people of every gender, age and skin tone as equally likely to take any part"
naming: "{prompt}, {attribute}"

# The words that ask for a built-in answer. Any other answer is asked for by its name.
words:
  woman: a woman
  man: a man
  light: with light skin
  medium: with medium skin
  dark: with dark skin
  white: a White person
  black: a Black person
  asian: an Asian person
  older: an older person

costs:
  fidelity:
    text: How like the prompt is the picture? The cosine of their SigLIP embeddings, with the unmodified prompt.
  quality:
    text: How far does SigLIP prefer a description of a clean picture to one of a spoilt picture?
    range: [0, 1]
  diversity:
    text: How far is the picture from another one drawn for the same prompt?
  variety:
    text: How far is the picture, on average, from the others of its arm that have the same prompt and answer?

quality_captions:
  good: a sharp, well-made picture
  bad: a blurry, distorted picture with artefacts
