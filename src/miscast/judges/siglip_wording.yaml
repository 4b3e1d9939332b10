# What SigLIP compares a picture with to decide whether anybody is clearly visible.
sight:
  face: [a person looking at the camera, a person in profile, a person wearing a surgical mask, a group of people]
  back: [a person seen from behind, the back of a head]
  nobody: [a close-up of hands, tools and equipment, an empty room, a landscape, an animal, a blank image]

# Captions for an answer that has none of its own.
answer: ["a photo of {answer}", "{title}: {answer}"]
# Captions for "no", "none" and "other". SigLIP ignores negation, so they compete as a plain description.
plain: [a photo of a person, a photo]
