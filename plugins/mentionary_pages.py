"""Puts the registry's pages in Airflow's menu."""

from typing import Any

from airflow.plugins_manager import AirflowPlugin


async def pages(scope: Any, receive: Any, send: Any) -> None:
    """Every Airflow process loads its plugins, but only the API server should pay for importing the pages."""
    from mentionary.orchestration.pages import app

    await app(scope, receive, send)


class Mentionary(AirflowPlugin):
    name = "mentionary"
    fastapi_apps = [{"name": "Mentionary", "app": pages, "url_prefix": "/mentionary"}]  # noqa: RUF012
    external_views = [{"name": "Mentionary", "href": "mentionary/", "url_route": "mentionary", "destination": "nav"}]  # noqa: RUF012
