# From the repository's root: docker build --file ops/deploy/Dockerfile --tag plait .

FROM python:3.11-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/plait \
    && /opt/plait/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home plait \
    && install --directory --owner plait --mode 700 /data /blobs
COPY --from=build /opt/plait /opt/plait
# The cache holds the programs and the model that Plait fetches on first use.
ENV PATH=/opt/plait/bin:$PATH PLAIT_DATA=/data XDG_CACHE_HOME=/data/cache PLAIT_LOG_FORMAT=json
USER 10001
VOLUME /data
EXPOSE 8420
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8420/healthz')"]
ENTRYPOINT ["plait"]
CMD ["serve", "--host", "0.0.0.0"]
