# Settings for the greenhouse
plant: basil
celsius: 21
watered: true
