# From version 22 on, clang-tidy passes over system headers, which makes it three times as fast.
channels: [conda-forge]
dependencies:
  - clang-22=22.1.0 # The compiler headers that it reads.
  - clang-tools=22.1.0
