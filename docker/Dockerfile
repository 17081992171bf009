# Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.11-slim-bookworm

# rasterio's wheel expects the system's XML parser.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libexpat1 \
    && rm -rf /var/lib/apt/lists/*

# Add the U-Nets with --build-arg EXTRAS=dask,imagery
ARG EXTRAS=dask
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[${EXTRAS}]" \
    && rm -r /source

# /tmp, so that these work under whichever user id owns the mounted studies.
ENV HOME=/tmp ECUMENE_HOME=/tmp/ecumene NUMBA_CACHE_DIR=/tmp/numba
USER nobody
WORKDIR /studies
ENTRYPOINT ["ecumene"]
