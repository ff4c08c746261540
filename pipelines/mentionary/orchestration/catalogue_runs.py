"""A run of `catalogue_update` loads or removes the catalogue of its form, or reloads those that have a connection."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode

from mentionary.build.executor.child import run_in_child
from mentionary.errors import MentionaryError, Unavailable
from mentionary.io.lists import SOURCE_VARIABLE
from mentionary.linking.opening import open_home
from mentionary.orchestration.form_values import located
from mentionary.settings import load_settings
from mentionary.updates.catalogues.loading import current_catalogues

Report = dict[str, Any]


def update_catalogues(form: Mapping[str, Any], is_scheduled: bool = False) -> Report | None:
    """Returns the new release and its counts of rows, or None if nothing changed. Learning may start Dask workers."""
    fields = "file", "connection", "name", "table", "sheet", "language", "encoder"
    given = {name: value for name in fields if (value := (form.get(name) or "").strip())}
    lists = {"column": form.get("columns") or (), "corpus": form["corpus"] or ()}
    options = [(name, each.strip()) for name, own in lists.items() for each in own if each.strip()]
    tasks = ("file" in given) + ("connection" in given) + bool(form["remove"])
    if not (tasks or given or options) and ((reloads := _reloads()) or is_scheduled):
        return _reload_each(reloads)
    if tasks != 1:
        raise MentionaryError("Give either the path of a catalogue or a connection, or tick Remove.")
    if form["remove"]:
        done = run_in_child(
            "catalogue", "remove", *([f"--name={given['name']}"] if "name" in given else []), "--format=json"
        )
    else:
        done = _load(given, [(name, located(each) if name == "corpus" else each) for name, each in options])
    return done if done["release"] else None


def _reloads() -> list[dict[str, str]]:
    listed = current_catalogues(open_home(load_settings(), create=True))
    origins = listed.given.origins if listed else ()
    return [{"name": each.name, "connection": each.connection} for each in origins if each.connection]


def _reload_each(reloads: list[dict[str, str]]) -> Report | None:
    """One database that is down holds up no other."""
    published, faults = None, list[MentionaryError]()
    for given in reloads:
        try:
            published = done if (done := _load(given, []))["release"] else published
        except MentionaryError as error:
            faults.append(type(error)(f"The catalogue {given['name']}: {error}"))
    if faults:
        kind = Unavailable if any(isinstance(each, Unavailable) for each in faults) else MentionaryError
        raise kind(" ".join(map(str, faults)))
    return published


def _load(given: dict[str, str], options: list[tuple[str, Any]]) -> Report:
    source = str(located(given.pop("file"))) if "file" in given else _url_of(given["connection"])
    flags = (f"--{name}={value}" for name, value in (*given.items(), *options))
    return run_in_child("catalogue", "load", *flags, "--format=json", variables={SOURCE_VARIABLE: source})


def _url_of(connection_id: str) -> str:
    """The extras `sqlalchemy_scheme` and `sqlalchemy_query` are read as Airflow's own hooks read them."""
    from airflow.sdk import Connection
    from airflow.sdk.exceptions import AirflowNotFoundException

    try:
        connection = Connection.get(connection_id)
    except AirflowNotFoundException:
        raise MentionaryError("Airflow has no connection of that id. Add it under Admin, and give its id.") from None
    extra = connection.extra_dejson
    scheme = extra.get("sqlalchemy_scheme") or (connection.conn_type or "").replace("-", "_")
    if scheme == "sqlite":
        return f"sqlite:///{quote(connection.host or '/' + (connection.schema or '').lstrip('/'))}"
    query = {name: value for name, value in extra.items() if name.startswith("ssl")} | extra.get("sqlalchemy_query", {})
    user, password = (quote(each or "", "") for each in (connection.login, connection.password))
    login = f"{user}:{password}@" if password else f"{user}@" if user else ""
    host = f"[{connection.host}]" if ":" in (connection.host or "") else connection.host or ""
    port = f":{connection.port}" if connection.port else ""
    return f"{scheme}://{login}{host}{port}/{quote(connection.schema or '')}?{urlencode(query)}"
