services:
  deskwork:
    build: .
    image: deskwork
    ports:
      - "127.0.0.1:${PORT:-8000}:8000"
    environment:
      DESKWORK_HOME: /data
      DESKWORK_API_KEY: ${DESKWORK_API_KEY:-}
      # Inside a container no call arrives on loopback, so the check of Host has to be asked for.
      DESKWORK_ALLOWED_HOSTS: ${DESKWORK_ALLOWED_HOSTS:-deskwork}
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    stop_grace_period: 35s
    restart: unless-stopped

volumes:
  data:
