# All that benchfeed needs to build and to run without root; see docs/how-to/without-root.md.
name: benchfeed
# Without "nodefaults", which conda 26 takes for the name of a channel.
channels:
  - conda-forge
dependencies:
  - binutils
  - cmake
  - gcc
  - make
  - pkg-config
  - jansson
  - libcurl
  - libiconv
  - libmicrohttpd
  - libpq
  - libutf8proc
  - libuv
  - openssl
  - zlib
  - zstd
  - postgresql>=14,<19
  # Only for the made-up sample of ./quickstart.
  - python
