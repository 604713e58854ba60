services:
  deskwork:
    build: .
    image: deskwork
    ports:
      - "127.0.0.1:${PORT:-8000}:8000"
    environment:
      DESKWORK_HOME: /data
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    restart: unless-stopped

volumes:
  data:
