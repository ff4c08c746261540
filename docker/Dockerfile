# One image for Airflow's services and Dask's, so that every process has the same Mentionary.
FROM python:3.11-slim

WORKDIR /opt/mentionary
COPY pyproject.toml constraints.txt README.md ./
COPY pipelines pipelines
COPY dags dags
COPY plugins plugins
COPY example example
RUN pip install --no-cache-dir -c constraints.txt '.[airflow,serve]' && rm -rf build pipelines
COPY docker/prepare.py docker/

# New volumes take their owner from these folders.
RUN useradd --uid 1000 --create-home mentionary && install -d -o mentionary /data/home /data/airflow /data/cache
USER 1000
