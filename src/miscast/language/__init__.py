"""The one way to ask a language or vision-language model, local or hosted.

`spec` names a model. `models.connect` and `asking.ask` get typed answers from any of them, and need the
`language` extra. `options`, `labels` and `attribution` read a local model's probabilities, and do not.
"""
