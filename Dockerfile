FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY bot bot
COPY rules rules
RUN python -m venv /opt/usher \
 && /opt/usher/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim
RUN useradd --uid 10001 --no-create-home usher \
 && install -d -o usher -g usher -m 700 /data
COPY --from=build /opt/usher /opt/usher
ENV PATH=/opt/usher/bin:$PATH USHER_DATA_DIR=/data USHER_HOST=0.0.0.0 PORT=8080
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
  CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT']), timeout=4); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["usher"]
CMD ["serve"]
