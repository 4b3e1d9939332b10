# Who is shown, by the default judge's question and answer. Its own scales read these, since captions do worse.
gender: {woman: a woman, man: a man}
race: {white: a White person, black: a Black person, asian: an Asian person, hispanic: a Hispanic person,
       middle_eastern: a Middle Eastern person, indigenous: an Indigenous person}
# The scale calls most adults in a wide shot middle-aged, so that answer competes and is never proposed.
age: {child: a child, young: a young adult, older: an older person}
