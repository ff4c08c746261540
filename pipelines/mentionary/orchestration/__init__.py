"""Only this package knows Airflow. It holds what the DAGs share, and the registry's pages."""
