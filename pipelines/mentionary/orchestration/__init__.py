"""All that knows Airflow: what the DAGs share, the registry pages, and a local deployment."""
