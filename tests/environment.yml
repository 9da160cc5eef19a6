# What tests/run adds to ../environment.yml where it cannot install Debian's packages.
channels:
  - conda-forge
dependencies:
  - cmocka
  - curl
  - git
  - jsonschema
  - pandas
  - psycopg2
  - pytest
  - pytest-xdist
