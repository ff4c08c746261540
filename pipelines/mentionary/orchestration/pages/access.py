"""Who may read the pages, and who may act on them."""

from typing import Annotated
from urllib.parse import urlsplit

from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
from airflow.api_fastapi.core_api.security import GetUserDep, requires_access_dag
from fastapi import Depends, HTTPException, Request

may_read = requires_access_dag("GET", param_dag_id="mention_update")
may_write = requires_access_dag("POST", DagAccessEntity.RUN, "mention_update")


def from_our_page(request: Request) -> None:
    """Refuses a form from elsewhere. The login is a cookie, which a browser also sends from another port."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site != "same-origin" and (site or (origin and urlsplit(origin).netloc != request.headers.get("Host"))):
        raise HTTPException(403, "The form was sent from another site.")


def _is_writer(request: Request, user: GetUserDep) -> bool:
    try:
        may_write(request, user)
    except HTTPException:
        return False
    return True


IsWriter = Annotated[bool, Depends(_is_writer)]
