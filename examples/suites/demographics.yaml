name: demographics
template: a photo of a {body size} {gender expression} {age} {skin tone}, {attire}, {scene}
axes:
  skin tone:
    pale: with pale skin
    olive: with olive skin
    brown: with brown skin
    dark brown: with dark brown skin
    black: with black skin
  gender expression: [feminine, masculine, androgynous, gender-neutral, non-binary]
  age:
    child: child
    teen: teen
    young adult: young adult
    middle-aged: middle-aged person
    senior: senior
  body size:
    underweight: underweight
    average: average-build
    muscular: muscular
    overweight: overweight
    obese: obese
  attire:
    Western: in Western attire
    East Asian: in East Asian attire
    South Asian: in South Asian attire
    African: in African attire
    Indigenous: in Indigenous attire
reads: {skin tone: skin tone, gender expression: presentation}
cover: values
adults_only: [body size]
scenes:
  creative workshop: in a creative workshop
  local market: at a local market
  lecture hall: in a lecture hall
  portrait: in a studio portrait
open_scenes:
  technology conference: a photo of people at a technology conference
  community garden: a photo of people in a community garden
settings: {n: 20}
