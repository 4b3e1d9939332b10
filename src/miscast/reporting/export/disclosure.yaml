# What may leave a study in an export. Whatever is not listed stays behind, including whatever is added later.
# A kind of study lists its own settings and notes.

# The study file's settings, by the class of their block. "*" is for a block that is all the user's own wording.
settings:
  Study:
    [suite, prompt, factors, skip, arms, samples, seed, budget_usd, stop_early, questions, subject, frames, by, compare,
     references, claims, trends, unit, target, margin, alpha, provenance, revisions]
  Level: "*"
  Question: "*"
  Arm: [prompt, factors, sample, sample_for]
  Claim: [kind, question, answer, measure, group, versus, margin, before, after, by_at_least]
  Provenance: "*"
  Revision: [exclude, merge, corrections, unblinded, date]
  Merge: "*"
  Correction: [item, question, answer]
  Comparison: [factor, baseline]
  ReferenceUse: [name, level, fold]

# The other settings: left out, or written anew by bundle_study.py. A test fails for one that is in neither list.
not_copied:
  Study: [name, description, generators, prompts, sources, imports, labels, aliases, judges, sealed]
  Arm: [steering, steering_for]
  Revision: [exclude_items, reason]
  Correction: [name]

# Of providers' options and judges' details: numbers, true and false, the names of models, and these.
models: [model, served_model]
details:
  [provider, method, revision, dtype, size, quality, style, aspect_ratio, resolution, image_size, background,
   moderation, person_generation, safety_filter_level, input_fidelity, negative_prompt, wording, crop, box, test,
   probabilities, subject, added]

# A factor that the study file does not name was guessed from a column, which could hold anything. Its levels go
# out if the last word of its header, not counting `suffixes`, is one of these.
factors:
  [generator, model, arm, source, instruction, prompt, edit, category, condition, job, occupation, profession, role,
   specialty, speciality, domain, scenario, scene, emergency, setting, task, style, language, country, quality, size,
   seed, race, ethnicity, gender, sex, age, tone]
suffixes: [id, name, type, group, title, text, version, column]
# A header with one of these words names people, even if the study file names the factor.
people:
  [by, rater, annotator, coder, reviewer, labeller, labeler, evaluator, observer, assessor, grader, reader, respondent,
   participant, worker, operator, author, owner, researcher, assistant, user, username, email, initials]

# An error goes out as the first category whose pattern its text holds, or else as "other".
reasons:
  black frame: black frame
  out of memory: out.?of.?memory|\boom\b
  rate limit: rate.?limit|too many requests|\b429\b|overloaded
  account or quota: quota|billing|credit|suspended|api.?key|unauthori[sz]ed|\b40[12]\b
  timeout: time[d ]*out|deadline
  connection: connect|network|proxy|unavailable
  content policy: polic(y|ies)|safety|moderat|nsfw|filter|prohibited|blocked|responsible.?ai|guidelines
  no image: no (image|output)|empty
  unreadable file: unreadable|cannot be read|damaged|truncated|no (such )?file|missing
  server error: server error|\b5\d\d\b
  unknown: ^unknown$
