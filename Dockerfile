FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/app/venv UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
WORKDIR /src
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra postgres --no-install-project
COPY README.md LICENSE openenv.yaml ./
COPY deskwork deskwork
RUN uv sync --frozen --no-dev --extra postgres --no-editable

FROM python:3.12-slim
COPY --from=build /app/venv /app/venv
# A volume mounted on /data inherits this mode, so any user can keep a journal there.
RUN mkdir -m 1777 /data
# Everything that is written goes under /tmp, so the root may be read-only and the user anyone.
ENV PATH=/app/venv/bin:$PATH HOME=/tmp DESKWORK_HOME=/tmp/deskwork DESKWORK_HOST=0.0.0.0 PORT=8000
WORKDIR /tmp
USER 1000:1000
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=60s CMD ["python", "-c", "import os, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.getenv('DESKWORK_PORT') or os.environ['PORT'])); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["deskwork", "serve"]
