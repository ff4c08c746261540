# Postgres, Airflow and Dask on one machine. docs/operations.md says how to run it.
name: mentionary

x-service: &service
  image: mentionary:local
  pull_policy: never
  init: true
  restart: unless-stopped
  volumes:
    - home:/data/home
    - airflow:/data/airflow
    - ${INPUT_FOLDER:-../example}:/input:ro

x-environment: &environment
  MENTIONARY_HOME: /data/home
  MENTIONARY_DATABASE_URL: postgresql://mentionary@postgres:5432/mentionary
  MENTIONARY_DASK_ADDRESS: tcp://dask-scheduler:8786
  MENTIONARY_DUMP: /opt/mentionary/example/wiki.xml
  MENTIONARY_INPUT_FOLDER: /input
  MENTIONARY_WIKI: ${MENTIONARY_WIKI:-}
  MENTIONARY_CONTACT: ${MENTIONARY_CONTACT:-}
  MENTIONARY_MIRROR: ${MENTIONARY_MIRROR:-}
  MENTIONARY_NAMESPACES: ${MENTIONARY_NAMESPACES:-}
  MENTIONARY_API_URL: ${MENTIONARY_API_URL:-}
  MENTIONARY_CATALOGUE_SCHEDULE: ${MENTIONARY_CATALOGUE_SCHEDULE:-}
  MENTIONARY_ARCHIVE_INBOX: ${MENTIONARY_ARCHIVE_INBOX:-}
  MENTIONARY_ARCHIVE_SCHEDULE: ${MENTIONARY_ARCHIVE_SCHEDULE:-}
  MENTIONARY_API_USER: ${MENTIONARY_API_USER:-}
  MENTIONARY_API_PASSWORD: ${MENTIONARY_API_PASSWORD:-}
  MENTIONARY_SETTLE_SECONDS: ${MENTIONARY_SETTLE_SECONDS:-}
  MENTIONARY_GATE_GOLD: ${MENTIONARY_GATE_GOLD:-}
  MENTIONARY_GATE_MARGIN: ${MENTIONARY_GATE_MARGIN:-}
  MENTIONARY_GATE_SHRINK: ${MENTIONARY_GATE_SHRINK:-}
  # Not in the URLs, so that it needs no escaping, and cannot reach a log with them.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in docker/.env}
  DASK_DISTRIBUTED__DASHBOARD__LINK: http://127.0.0.1:8787/status
  AIRFLOW_HOME: /data/airflow
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://mentionary@postgres:5432/airflow
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_ASYNC: postgresql+psycopg://mentionary@postgres:5432/airflow
  AIRFLOW__CORE__DAGS_FOLDER: /opt/mentionary/dags
  AIRFLOW__CORE__PLUGINS_FOLDER: /opt/mentionary/plugins
  AIRFLOW__CORE__LOAD_EXAMPLES: "false"
  AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
  AIRFLOW__CORE__PARALLELISM: "4"
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
  AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin
  AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /data/airflow/passwords.json
  AIRFLOW__API__BASE_URL: http://127.0.0.1:8080
  AIRFLOW__API__DEFAULT_WRAP: "true"
  AIRFLOW__API__SECRET_KEY: ${AIRFLOW_SECRET:?Set AIRFLOW_SECRET in docker/.env}
  AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_SECRET:?Set AIRFLOW_SECRET in docker/.env}
  AIRFLOW__WORKERS__MIN_HEARTBEAT_INTERVAL: "1"

x-airflow: &airflow
  <<: *service
  environment: *environment
  depends_on:
    prepare: {condition: service_completed_successfully}

x-health: &health {interval: 30s, timeout: 20s, retries: 5, start_period: 2m}

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: mentionary
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in docker/.env}
    configs:
      - {source: databases, target: /docker-entrypoint-initdb.d/databases.sql}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mentionary]
      interval: 5s

  prepare:
    <<: *service
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        TORCH_INDEX: ${TORCH_INDEX:-}
    command: python /opt/mentionary/docker/prepare.py
    restart: "no"
    environment:
      <<: *environment
      AIRFLOW_PASSWORD: ${AIRFLOW_PASSWORD:?Set AIRFLOW_PASSWORD in docker/.env}
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *airflow
    command: airflow api-server --host 0.0.0.0 --port 8080
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8080/api/v2/monitor/health')"]

  # Tasks run here, and hand their work to Dask.
  scheduler:
    <<: *airflow
    command: airflow scheduler --skip-serve-logs
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]

  dag-processor:
    <<: *airflow
    command: airflow dag-processor
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  # Dask has no login, so its scheduler's port stays inside the containers' network.
  dask-scheduler:
    <<: *service
    command: >-
      dask scheduler --host 0.0.0.0 --port 8786 --dashboard-address 0.0.0.0:8787
      --preload mentionary.build.executor.dashboard_guard
    ports: ["127.0.0.1:8787:8787"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8787/health')"]

  # With no memory limit, since Dask's would count the pages of memory-mapped files.
  dask-workers:
    <<: *service
    command: >-
      dask worker tcp://dask-scheduler:8786 --nworkers ${DASK_WORKERS:-2} --nthreads 1 --memory-limit 0
      --no-dashboard --dashboard-address 127.0.0.1:0
    environment:
      # Dask's default trims the heap at every free, which makes array code a third slower.
      MALLOC_TRIM_THRESHOLD_: "268435456"
      GLIBC_TUNABLES: glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=33554432
    depends_on:
      dask-scheduler: {condition: service_healthy}
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - import json, urllib.request as r; assert json.load(r.urlopen('http://dask-scheduler:8787/json/counts.json'))['workers']

configs:
  databases:
    content: CREATE DATABASE airflow;

volumes: {home: {}, airflow: {}, postgres: {}}
