FROM rust:1.95-slim-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends g++ libssl-dev pkg-config python3-pip
RUN pip install --only-binary :all: --target /out/uv 'uv~=0.14.0'
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/src/target \
    cargo install --locked --path . --features postgres-tls --root /out

FROM debian:bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl libssl3 \
        bubblewrap python3 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --shell /usr/sbin/nologin goldboard \
    && install --directory --owner goldboard --group goldboard --mode 700 /data
COPY --from=build /out/bin/goldboard /out/uv/bin/uv /usr/local/bin/
USER 10001
ENV GOLDBOARD_DATA=/data GOLDBOARD_LISTEN=0.0.0.0:8080 HF_HOME=/data/models
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD curl --fail --silent --noproxy '*' --output /dev/null "http://127.0.0.1:${GOLDBOARD_LISTEN##*:}/readyz"
ENTRYPOINT ["goldboard"]
CMD ["serve"]
