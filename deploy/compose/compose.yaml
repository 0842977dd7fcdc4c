# SiYuan behind the gateway, where nothing else can reach it. Copy .env.example to .env first.
name: gatewayd

services:
  gatewayd:
    build: ../..
    environment:
      SIYUAN_API_URL: http://siyuan:6806
      # Empty on the first start, when SiYuan has yet to make its token.
      SIYUAN_TOKEN: ${SIYUAN_TOKEN:-}
      TZ: ${TZ}
    ports:
      - 127.0.0.1:6807:6807
    networks: [outside, kernel]
    volumes:
      - state:/var/lib/gatewayd
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    depends_on: [siyuan]
    # The gateway gives requests that are under way 30 s to finish.
    stop_grace_period: 45s
    restart: unless-stopped

  siyuan:
    image: b3log/siyuan:v3.7.3
    command: [serve, --workspace=/siyuan/workspace]
    environment:
      SIYUAN_ACCESS_AUTH_CODE: ${SIYUAN_ACCESS_AUTH_CODE:?set a lock-screen password in .env}
      TZ: ${TZ:?set your time zone in .env, since it decides the date of daily notes}
    networks: [kernel]
    volumes:
      - workspace:/siyuan/workspace
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 1m
    restart: unless-stopped

networks:
  outside:
  kernel:
    internal: true
    driver_opts:
      # Without this, programs on a Linux host still reach an internal network by address. Needs Docker Engine 28.
      com.docker.network.bridge.gateway_mode_ipv4: isolated

volumes:
  state:
  workspace:
