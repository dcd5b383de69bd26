# The tools and libraries that build and test opforge. `bazelw` installs them.
channels: [conda-forge]
dependencies:
  # Bazel 7 is the last with built-in C++ and Python rules, so a build downloads nothing.
  - bazel=7.7.1
  # Code from a newer GCC would not load against the libstdc++ of Debian 12.
  - gxx=12.4.0
  - binutils=2.46.1
  - sysroot_linux-64=2.34
  - python=3.11.17

  # C++ libraries
  - benchmark=1.9.5
  - dlpack=1.3
  - eigen=5.0.1
  - gtest=1.18.0
  - libabseil=20260107.1
  - libhwy=1.4.0
  - libprotobuf=6.33.5 # For upb, its small C runtime, and protoc.
  - nanobind=2.12.0
  - onnxruntime-cpp=1.24.2=*_cpu
  - simdjson=4.6.11
  - simdutf=8.2.0
  - sleef=3.9.0

  # The generator and the reference site
  - jinja2=3.1.6
  - latex2mathml=3.77.0
  - mkdocs-material=9.7.6
  - pyyaml=6.0.3

  # Packaging
  - auditwheel=6.6.0
  - cmake=4.4.4
  - hatchling=1.32.4
  - ninja=1.13.2
  - patchelf=0.19.2
  - pip=26.2.1
  - wheel=0.48.0

  # Tests
  - hypothesis=6.170.1
  - jsonschema=4.26.0
  - ml_dtypes=0.5.4
  - numpy=2.4.6
  - pytest=9.1.1

  # Linters
  - buildifier=8.5.1
  - clang-21=21.1.8 # The compiler headers that clang-tidy reads.
  - clang-tools=21.1.8
  - mypy=2.3.0
  - ruff=0.16.9
  - types-pyyaml=6.0.12.20260815

  - pip:
      # The build reads ONNX's wire format from it, and the tests its definitions and node tests.
      - onnx==1.24.0
      - onnxruntime==1.32.0
