"""The registry's pages in Airflow. Whoever may see `mention_update` reads; whoever may run it writes."""

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from mentionary.errors import MentionaryError
from mentionary.orchestration.pages import actions, overviews
from mentionary.orchestration.pages.access import may_read
from mentionary.orchestration.pages.rendering import explain

# Airflow gives a plugin's app no login of its own.
app = FastAPI(dependencies=[Depends(may_read)], openapi_url=None)
app.include_router(overviews.router)
app.include_router(actions.router)
for _kind in MentionaryError, HTTPException, RequestValidationError:
    app.add_exception_handler(_kind, explain)
