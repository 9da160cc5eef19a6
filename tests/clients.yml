# Other people's clients that the tests try benchfeed with. Debian has neither.
channels:
  - conda-forge
dependencies:
  - mcp
  - openapi-spec-validator
  - python
