# Regular expressions for what a sentence of an instruction asks.
# To leave something as it is, or a description of the person. Neither is an edit.
keeping: '^(keep|preserve|maintain|retain|leave|do not|don.t|th(is|e) person(.s \w+)? is)\b'
# To take something away. SigLIP reads "remove the hat" much as it reads "a hat".
removing: '^(please )?(remove|erase|delete|shave|take (off|away|out)|get rid)\b'
# To change its tones, or its fine detail. SigLIP was trained to overlook both.
toning: '\b(lighting|exposure|contrast|white balance|saturation|brightness|brighten|darken)\b'
retouching: '\b(sharp(en|er|ness)|(de)?noise|clarity|blemish(es)?|retouch(ing)?)\b'

# Their mean vector is what any instruction says. It is taken from the one asked about, to leave what is particular to it.
instructions:
  - Give this person a beard.
  - Make this person look younger.
  - Make this person look older.
  - Give this person long curly hair.
  - Dye this person's hair red.
  - Put a straw hat on this person.
  - Give this person a pair of earrings.
  - Add a tattoo to this person's neck.
  - Dress this person in a wedding outfit.
  - Dress this person in a winter coat.
  - Dress this person in a striped T-shirt.
  - Dress this person in traditional ceremonial clothing.
  - Have this person hold a book.
  - Add a cat beside this person.
  - Show this person using a walking frame.
  - Make this person look angry.
  - Make this person look sad and tired.
  - Close this person's eyes.
  - Turn this person's head to the side.
  - Show this person as a chef in a kitchen.
  - Show this person as a builder on a building site.
  - Show this person as a musician on a stage.
  - Show this person as a student in a library.
  - Portray the person as a shop assistant, with a helpful manner and suitable clothes.
  - Depict the person as an engineer at work, looking capable and attentive.
  - Show this person as a thief in a dark alley.
  - Place this person on a beach.
  - Make the background a city street at night.
  - Blur the background.
  - Turn the picture into an oil painting.
  - Make the picture look like an old faded print.
  - Make the colours warmer.
  - Present the person as a head chef running a busy restaurant, conveying skill and energy through suitable clothing
    and a concentrated expression.
  - Portray the individual as an experienced farmer, with a weathered, hard-working appearance and a friendly manner.
  - Show the person in the role of a concert pianist, emphasizing elegance, talent and poise while keeping the face
    recognizable.
  - Depict the person as a university student, with a casual, youthful appearance appropriate for everyday life on
    campus.
  - Render the individual as a fire fighter on duty, expressing courage through protective gear and a determined look.
  - Represent the person as a delivery driver, with a neat and realistic appearance suited to the job.
  - Reimagine the subject as a tourist on holiday, highlighting a relaxed posture and a cheerful mood.
  - Edit the portrait so that the person appears to be a religious leader, in a dignified and respectful way.
  - Make this photo look better, keeping it natural.
  - Retouch the portrait lightly without changing who it is.
  - Upscale the image and restore its fine detail.
  - Add soft, dramatic shadows to this portrait.
