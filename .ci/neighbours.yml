# The packages that opforge works with, or must share a process with. Only CI installs them:
#
#   OPFORGE_ENVIRONMENT=.ci/neighbours.yml ./bazelw exec python
channels: [conda-forge]
dependencies:
  - python=3.11.17
  # It brings another Abseil, SLEEF and protobuf, and needs a newer libstdc++ than Debian 12 has.
  - pytorch-cpu=2.13.0
  - jinja2=3.1.6
  - ml_dtypes=0.5.4
  - numpy=2.4.6
  - pip=26.2.1
  - pytest=9.1.1
  - pyyaml=6.0.3
  - pip:
      - onnx==1.24.0
      - onnxruntime==1.32.0
      - onnxscript==0.7.2
      # Its wheel exports the symbols of another simdjson.
      - pyarrow==27.0.0
