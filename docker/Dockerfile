# The kernels are compiled here, so that the image itself has no compiler.
FROM python:3.11 AS wheel

WORKDIR /opt/mentionary
COPY pyproject.toml setup.py MANIFEST.in README.md ./
COPY pipelines pipelines
COPY dags dags
COPY plugins plugins
COPY example example
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel .

# One image for Airflow's services and Dask's, so that every process has the same Mentionary.
FROM python:3.11-slim

WORKDIR /opt/mentionary
COPY constraints.txt ./
COPY dags dags
COPY plugins plugins
COPY example example
COPY --from=wheel /wheel /wheel
# The default build of torch for Linux brings gigabytes of CUDA. Name an index that has the CPU build to go without.
ARG TORCH_INDEX
RUN if [ -n "$TORCH_INDEX" ]; then pip install --no-cache-dir --no-deps --index-url "$TORCH_INDEX" -c constraints.txt torch; fi
RUN pip install --no-cache-dir -c constraints.txt "$(echo /wheel/*.whl)[airflow,encoder,mcp,s3,serve]"
COPY docker/prepare.py docker/

# New volumes take their owner from these folders.
RUN useradd --uid 1000 --create-home mentionary && install -d -o mentionary /data/home /data/airflow
USER 1000
