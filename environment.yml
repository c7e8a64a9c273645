# conda env create -f environment.yml && conda activate mytoy && make run
#
# CUDA 12 also serves cards below sm_75 and drivers from version 525, which CUDA 13 does not.
name: mytoy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cuda-version=12.6
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cupti-dev
  - cuda-profiler-api
  - cxx-compiler
  - gxx=13  # the newest that this nvcc accepts
  - make
  - cli11
  - fmt
  - nlohmann_json
  - zlib
  - libpng
  - eigen=3.4
  - libarchive
  - yaml-cpp
  - gtest
  - matplotlib-base
