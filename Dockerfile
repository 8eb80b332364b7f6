FROM rust:1.100-bookworm AS build
WORKDIR /src
COPY . .
# Linked statically, so the image needs nothing else. Only the dependencies are reused from the cache,
# because cargo would take sources that are older than the cached binary to be unchanged.
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target,sharing=locked \
    cargo clean --release --locked --package evocp \
    && cargo rustc --release --locked --bin evocp -- -C target-feature=+crt-static \
    && mkdir -p /out/data \
    && cp target/release/evocp /out/evocp

FROM scratch
COPY --from=build /out/evocp /usr/local/bin/evocp
# A new volume inherits its owner from this directory.
COPY --from=build --chown=65532:65532 /out/data /data
ENV PATH=/usr/local/bin \
    EVOCP_DEFAULT_LISTEN=0.0.0.0:8080 \
    EVOCP_ADDRESS_FILE=/dev/shm/evocp.address
USER 65532:65532
# The database and the token file are created here. `docker exec NAME evocp token` prints the token.
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["evocp", "healthcheck"]
ENTRYPOINT ["evocp"]
CMD ["serve"]
