format: 1
worlds:
  - slug: default
    name: Crooked Stone
