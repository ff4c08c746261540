"""Runs before Airflow's services: brings its tables up to date, and sets the password of `admin`."""

import json
import os
import subprocess
from pathlib import Path

subprocess.run(["airflow", "db", "migrate"], check=True)
# Airflow would otherwise make one up, and print it to its log.
passwords = Path(os.environ["AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE"])
passwords.touch(0o600)
passwords.write_text(json.dumps({"admin": os.environ["AIRFLOW_PASSWORD"]}))
