# All that the lab needs, but for nvcc. NVIDIA's licence is the user's to accept, so the first make
# fetches nvcc.
FROM debian:12
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
    ca-certificates cmake curl g++ gdb git make python3-matplotlib unzip \
    libarchive-dev libcli11-dev libeigen3-dev libfmt-dev libgtest-dev libyaml-cpp-dev \
    libpng-dev nlohmann-json3-dev zlib1g-dev && rm -rf /var/lib/apt/lists/*
RUN useradd --create-home --shell /bin/bash student
USER student
