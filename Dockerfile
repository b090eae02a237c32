FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/evenhand UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.13-slim
RUN useradd --system --uid 10001 --home-dir /data evenhand \
    && install -d -o evenhand -m 700 /data
COPY --from=build /opt/evenhand /opt/evenhand
ENV PATH=/opt/evenhand/bin:$PATH EVENHAND_HOME=/data PYTHONUNBUFFERED=1
USER evenhand
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["evenhand", "serve", "--host", "0.0.0.0"]
