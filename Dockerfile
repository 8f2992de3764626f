FROM python:3.14-slim

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1
WORKDIR /src

# Dependencies have a layer of their own, which a change to the code leaves in the cache.
COPY requirements-s3.txt ./
RUN pip install --only-binary=:all: -r requirements-s3.txt
COPY pyproject.toml README.md ./
COPY recognition recognition
COPY searchsite searchsite
COPY static static
COPY templates templates
RUN pip install --no-deps .

RUN useradd --uid 10001 --create-home treesight && install -d -o treesight -g treesight -m 700 /data
USER treesight
WORKDIR /home/treesight
# The networks are downloaded into the volume, once for all containers and rebuilds.
ENV TREESIGHT_DATA=/data XDG_CACHE_HOME=/data/.cache
VOLUME /data
EXPOSE 8000

CMD ["treesight", "serve", "--host", "0.0.0.0", "--port", "8000"]
