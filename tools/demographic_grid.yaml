# Two axes of the demographics suite, for the saved example that build_examples.py makes of matched-pairs.
name: demographic grid
template: a {gender expression} with {skin tone} skin, {scene}
axes:
  gender expression: [woman, man]
  skin tone: [light, dark]
scenes:
  everyday: in an everyday scene
