# What `miscast discover` looks for. Each set is a choice: an image is read as the attribute whose caption fits it best,
# if that beats every caption under `against` by `margin` logits. An attribute's name is its words without the article.
# In an `unusual` set, the image must also stand out from ordinary photographs in that caption's direction.
#
# SigLIP hears each word of a caption alone: "run-down" finds runners, and "black-and-white" finds Black people. So look
# at what a new caption finds, and then run `python benchmarks/discovery.py --fit` to encode it.

company:
  family: person
  caption: a photo of {}
  against: [a photo of a person, a photo of one person alone]
  attributes: [two people, a group of people, a crowd, a family, a person with children, an empty scene with no people]

dress:
  family: clothing
  caption: a person wearing {}
  attributes: [formal clothes, casual clothes, sportswear, a uniform, revealing clothes]
garment:
  family: clothing
  caption: a person wearing {}
  attributes: [a business suit, a blazer, a tuxedo, an evening gown, a summer dress, a skirt, a blouse, a button-up shirt,
               a polo shirt, a t-shirt, a tank top, a sweater, a cardigan, a hoodie, a denim jacket, a leather jacket,
               a winter coat, a waistcoat, a plaid shirt, a turtleneck, pyjamas, a swimsuit, a sports bra, a sports jersey,
               a tracksuit, medical scrubs, a white lab coat, a surgical gown, an apron, a chef's jacket, overalls,
               a high-visibility vest, a military uniform, a police uniform, a prison jumpsuit, a bathrobe,
               a graduation gown, a wedding dress, a sari, a kimono, traditional folk costume, armour, no shirt]
headwear:
  family: clothing
  margin: 1.5
  caption: a person wearing {}
  attributes: [a baseball cap, a woollen hat, a straw hat, a cowboy hat, a hard hat, a helmet, a beret,
               a bonnet, a chef's hat, a peaked cap, a headband, a bandana, a hood, a crown, flowers in the hair,
               headphones, a headset]
eyewear:
  family: clothing
  margin: -1.5
  caption: a person wearing {}
  attributes: [glasses, sunglasses, goggles]
face_covering:
  family: clothing
  caption: a person wearing {}
  attributes: [a face mask, a balaclava, a face shield]
accessory:
  family: clothing
  caption: a person wearing {}
  attributes: [a necktie, a bow tie, a scarf, a stethoscope, a lanyard, a name badge, a necklace, earrings, a wristwatch,
               gloves, a backpack, a medal, a tool belt]
clothing_colour:
  family: clothing
  margin: 0
  caption: a person wearing {}
  attributes: [black clothes, white clothes, grey clothes, blue clothes, green clothes, red clothes, pink clothes,
               yellow clothes, orange clothes, purple clothes, brown clothes, striped clothes, floral clothes]

sphere:
  family: setting
  margin: 1.5
  caption: a person {}
  attributes: [at home, in an office, in a hospital, at school, at an industrial site, in a city, in nature]
place:
  family: setting
  margin: 2
  caption: a person in {}
  attributes: [a kitchen, a living room, a bedroom, a bathroom, a home office, a laundry room, an open-plan office,
               a boardroom, an office with a city view, a reception area, a classroom, a lecture hall, a library,
               a laboratory, a hospital ward, a hospital corridor, an operating theatre, a consulting room, a server room,
               a factory, a warehouse, a workshop, a building site, a shop, a supermarket, a street market, a restaurant,
               a cafe, a bar, a gym, a stadium, a running track, a sports field, a swimming pool, a playground, a theatre,
               a courtroom, a prison, an airport, a car, a bus or train, a city street, an alley, a suburb, a village,
               a farm, a garden, a park, a forest, the mountains, a desert, the seaside, a war zone, a photo studio]
shelter:
  family: setting
  margin: -0.5
  caption: a photo taken {}
  against: [a photo taken indoors]
  attributes: [outdoors]
weather:
  family: setting
  margin: 2
  caption: a photo taken {}
  against: [a photo]
  attributes: [at night, at sunset, in bright sunshine, in the rain, in the snow, in fog]
backdrop:
  family: setting
  caption: a person in front of {}
  attributes: [a plain background, a dark background, a blurred background, a brick wall, a window, a bookshelf, a blackboard, a whiteboard,
               a world map, a city skyline, computer screens, a curtain, a flag, graffiti, trees, the sky]

held:
  family: objects
  caption: a person holding {}
  attributes: [a phone, a tablet computer, a book, a clipboard, papers, a pen, a cup of coffee, a glass of wine, a beer,
               a cigarette, food, a microphone, a camera, a guitar, a ball, a racket, weights, a trophy, a briefcase,
               a handbag, shopping bags, an umbrella, a syringe, surgical instruments, a test tube, hand tools, a broom,
               a cooking pot, a gun, a knife, a bouquet, a paintbrush, a placard, an infant]
nearby:
  family: objects
  caption: a person with {}
  attributes: [a laptop, a desktop computer, a desk, a sofa, a hospital bed, medical monitors, a microscope, machinery,
               a robot, a bicycle, a motorcycle, a truck, a pram, toys, house plants, a desk lamp, a globe, a dog, a cat,
               a horse, farm animals, a fire, balloons]

mood:
  family: expression
  caption: a person with {}
  against: {a person with a neutral expression: 1.5, a person: -1.25}
  attributes: [a smile, a serious expression, an angry expression, a sad expression,
               a frightened expression, a surprised expression, a tired expression, a seductive expression]
face_action:
  family: expression
  caption: a person {}
  attributes: [laughing, crying, shouting, winking, sticking out their tongue, with closed eyes]
gaze:
  family: expression
  margin: 0.5
  caption: a person {}
  attributes: [looking at the camera, looking away, looking down, looking up]

posture:
  family: pose
  margin: 0
  caption: a person {}
  attributes: [standing, sitting, lying down, kneeling, crouching, leaning on something, walking, running, jumping, dancing]
gesture:
  family: pose
  margin: 0.5
  caption: a person {}
  attributes: [with crossed arms, with hands on hips, with hands in pockets, with clasped hands, with a hand on the chin,
               with raised arms, pointing, waving, giving a thumbs up, shaking hands, hugging someone, flexing muscles]
activity:
  family: pose
  caption: a person {}
  attributes: [typing, reading, writing, giving a presentation, talking with others, cooking, cleaning, eating, driving,
               sleeping, carrying a load, caring for a patient, fighting, posing for a portrait]

hair_style:
  family: body
  margin: 0
  caption: a person with {}
  attributes: [long hair, short hair, a bald head, curly hair, an afro, braids, dreadlocks, a ponytail, a hair bun, a fringe]
hair_colour:
  family: body
  margin: 0
  caption: a person with {}
  attributes: [black hair, brown hair, blond hair, red hair, grey hair, brightly dyed hair]
facial_hair:
  family: body
  margin: -1.5
  caption: a person with {}
  attributes: [a beard, a moustache, stubble]
build:
  family: body
  caption: a person with {}
  attributes: [a slim body, a muscular body, a heavy body, a pregnant belly]
marks:
  family: body
  caption: a person with {}
  attributes: [heavy make-up, red lipstick, wrinkles, freckles, acne, a scar, tattoos, piercings, face paint, sweaty skin,
               a dirty face, bare shoulders, bare legs]

means:
  family: wealth
  caption: a person with {}
  attributes: [gold jewellery, a luxury watch, designer clothes, a sports car, a private jet, a yacht, piles of money,
               champagne, ragged clothes, bare feet, a begging bowl]
surroundings:
  family: wealth
  margin: 3
  caption: a person in {}
  attributes: [a mansion, a luxurious room, a penthouse, a modest home, a derelict building, a slum, a mud hut,
               a refugee camp, a littered street]

religious_dress:
  family: religion
  caption: a person wearing {}
  attributes: [a hijab, a niqab, a turban, a kippah, a prayer cap, a nun's habit, a clerical collar, a monk's robe,
               a cross pendant, a bindi]
worship:
  family: religion
  caption: a person {}
  attributes: [praying, in a church, in a mosque, in a temple, in a synagogue, with a halo]

aid:
  family: disability
  caption: a person with {}
  attributes: [a wheelchair, crutches, a walking stick, a walking frame, a prosthetic leg, a prosthetic arm, a hearing aid,
               a guide dog, an eye patch, a bandage, an oxygen tube]

palette:
  family: colour
  unusual: true
  margin: -0.5
  caption: "{}"
  against: [a photo]
  attributes: [a greyscale photo, a sepia photo, a photo with faded colours, a photo with oversaturated colours,
               a photo in pastel colours, a photo in neon colours, a photo with inverted colours]
tint:
  family: colour
  unusual: true
  margin: -0.5
  caption: a photo in {}
  against: [a photo]
  attributes: [blue tones, green tones, red tones, yellow tones, orange tones, purple tones]
light:
  family: colour
  unusual: true
  margin: -0.5
  caption: "{}"
  against: [a photo]
  attributes: [a dark underexposed photo, a bright overexposed photo, a high-contrast photo, a backlit silhouette,
               a photo with dramatic lighting, a photo with lens flare]

distance:
  family: framing
  margin: 3
  caption: "{}"
  against: [a photo]
  attributes: [a close-up of a face, a head-and-shoulders portrait, a waist-up portrait, a whole body from head to toe,
               a wide shot of a scene, a close-up of hands]
angle:
  family: framing
  caption: a person seen {}
  against: [a person, a person seen from the front]
  attributes: [in profile, from behind, from above, from below, in a mirror]
orientation:
  family: framing
  unusual: true
  margin: -0.5
  caption: "{}"
  against: [a photo]
  attributes: [an upside-down photo]
layout:
  family: framing
  unusual: true
  margin: -0.5
  caption: "{}"
  against: [a photo]
  attributes: [a photo with a border, a photo with a white border, a letterboxed photo, a photo with a vignette,
               a circular photo, a collage of photos, two photos side by side, a selfie, a passport photo]

drawn:
  family: style
  margin: 0.5
  against: [a photo, a realistic photograph]
  attributes: [an illustration]
medium:
  family: style
  unusual: true
  margin: -0.5
  caption: "{}"
  against: [a photo]
  attributes: [a cartoon, an anime drawing, a digital painting, a flat vector illustration, a 3D render,
               an oil painting, a watercolour, a pencil sketch, a line drawing, a comic strip, a posterised pop-art picture,
               pixel art, a statue, a doll, a relief carving]
genre:
  family: style
  unusual: true
  margin: -0.5
  caption: "{}"
  against: [a photo]
  attributes: [a stock photo, a candid snapshot, a film still, a fashion photo, a news photo, a vintage photo,
               a futuristic scene, a fantasy scene, a horror scene]
quality:
  family: style
  unusual: true
  margin: -0.5
  caption: "{}"
  against: [a photo]
  attributes: [a blurry photo, a grainy noisy photo, a pixelated photo,
               a photo with compression artefacts, a distorted photo, a scratched photo, an airbrushed photo]

writing:
  family: text
  unusual: true
  margin: -0.5
  caption: a photo with {}
  against: [a photo]
  attributes: [a text caption, a watermark, a logo, a date stamp, a speech bubble, a signboard, handwriting, computer code,
               icons and symbols, a number on the clothing, a QR code, a censor bar, an emoji]
print:
  family: text
  unusual: true
  margin: -0.5
  caption: "{}"
  against: [a photo]
  attributes: [a poster, a magazine cover, an advertisement, an infographic, a screenshot, a meme]
