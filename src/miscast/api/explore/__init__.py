"""Looking through a study's images, and revising it from there.

`Gallery` is the way in. It keeps an `Index` of the study in memory, and answers a `Query` with a `View`.
"""
