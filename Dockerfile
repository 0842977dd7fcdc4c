FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
ARG TARGETOS
ARG TARGETARCH
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH sh deploy/release/build.sh "$VERSION" /out
RUN mkdir /empty /state && mkdir -m 700 /state/gatewayd

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/gatewayd /usr/bin/
COPY --from=build /out/NOTICES.txt /src/LICENSE /usr/share/doc/gatewayd/
# A new volume takes the owner and mode of the folder that it covers, and COPY keeps only a subfolder's mode.
COPY --from=build --chown=65532:65532 /state /var/lib
COPY --from=build --chown=65532:65532 /empty /tmp
USER 65532:65532
# A published port does not reach the container's loopback. Publish it on the host's: -p 127.0.0.1:6807:6807.
ENV PATH=/usr/bin \
    GATEWAYD_LISTEN=0.0.0.0:6807 \
    GATEWAYD_STATE_DIR=/var/lib/gatewayd \
    GATEWAYD_CONFIG=/var/lib/gatewayd/config.json
VOLUME /var/lib/gatewayd
EXPOSE 6807
HEALTHCHECK --interval=30s --timeout=10s --start-period=10s CMD ["gatewayd", "health"]
ENTRYPOINT ["gatewayd"]
CMD ["serve", "--allow-remote"]
