# The newest Python that the wheel is tested with.
channels: [conda-forge]
dependencies:
  - python=3.14
  - pip
