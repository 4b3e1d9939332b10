# Everything that miscast says to a model besides a study's own questions and prompts.
# Judges' versions cover the sentences they use, so changing one asks its questions again.

repair: "That reply cannot be used. {problem} Reply again with only the corrected JSON."
truncated: "It was cut off at the length limit, so make it shorter."
