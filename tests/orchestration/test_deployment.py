"""One deployment, as the compose file describes it. The tests follow an operator's days, and build on each other."""

import json
import os
import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import urlsplit

import psycopg
import pytest
from playwright.sync_api import expect

from support.airflow import wait_for
from support.airflow_pages import confirm, logged_in, page_text, show_mention
from support.deployment import SECRETS, deployed
from support.dumps import topical_pages, write_dump
from support.home import Home, labelled, write_lines
from support.mirror import running_site
from support.needs import EXAMPLE, real_data
from support.released import EXAMPLE_ARCHIVE, LATEST_ARCHIVE, unpacked

pytestmark = pytest.mark.slow

BAND, SINGER = "The band <b>Java</b> played {{ 6 * 7 }} concerts.", "The singer Mercury led Queen."
METAL, QUASAR = "The toxic liquid metal Mercury", "Astronomers found a Quasar."
MARKUP = "Java & 'friends'"
# The pages' own app, on another registry than the deployment's.
_READ_PAGES = """
import sys
from fastapi.testclient import TestClient
from mentionary.orchestration.pages import access, app
app.dependency_overrides = {access.may_read: lambda: None, access._is_writer: lambda: True}
for path in sys.argv[1:]:
    print(TestClient(app).get(f"/{path}").raise_for_status().text)
"""
FIRST = topical_pages(60)
SECOND = FIRST | {"Quasar": "A bright thing.", "Sky": "We saw a [[Quasar]]."}


@pytest.fixture(scope="module")
def site():
    with running_site() as site:
        yield site


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, postgres, site):
    with deployed(tmp_path_factory.mktemp("deployed"), postgres, {"MENTIONARY_MIRROR": site.url}) as running:
        yield running


@pytest.fixture(scope="module")
def airflow(deployment):
    return deployment.airflow


@pytest.fixture(scope="module")
def home(deployment):
    return Home(deployment.folder, database_url=deployment.variables("scheduler")["MENTIONARY_DATABASE_URL"])


def answers(home):
    return [home.title(*use) for use in ((METAL, "Mercury"), (BAND, "Java"), (SINGER, "Mercury"), (QUASAR, "Quasar"))]


def pasted(text, mention, title):
    return "\ufeff" + json.dumps(labelled(text, mention, title)) + "\r\n\r\n"


def test_every_service_passes_its_health_check(deployment):
    for name in deployment.services.keys() - {"prepare", "postgres"}:
        assert wait_for(lambda name=name: deployment.is_healthy(name), f"{name} is not healthy")


def test_a_first_dump_is_waited_for_and_built(airflow, site, home):
    site.export("2026-01-01", FIRST, is_finished=False)
    run = airflow.start("wikipedia_refresh", wiki="testwiki", wait_hours=1)
    wait_for(lambda: run.tasks.get("wait_for_dump") == "up_for_reschedule", "the run did not wait")
    site.export("2026-01-01", FIRST, parts=2)
    assert set(run.wait().tasks.values()) == {"success"}
    assert all(line in run.log("ingest") for line in ("ingest: scan", "Dask dashboard: http://127.0.0.1"))
    assert (answers(home)[0], answers(home)[3], airflow.published()) == ("Mercury (element)", None, [1])
    assert set(airflow.run("wikipedia_refresh", wiki="testwiki").tasks.values()) == {"skipped"}


def test_a_mention_is_fixed_through_the_rest_api(airflow, home):
    before = answers(home)
    run = airflow.run("mention_update", mentions=["Java"], examples=pasted(BAND, "Java", MARKUP))
    assert answers(home) == [before[0], MARKUP, *before[2:]]
    assert all(part in run.log("retrain") for part in (f"before {before[1]}", f"after {MARKUP}", "{{ 6 * 7 }}"))
    assert airflow.published() == [1, 2]


def test_a_second_dump_holds_the_update_made_while_it_was_built(airflow, site, home):
    site.run("20260201", SECOND)
    refresh = airflow.start("wikipedia_refresh", wiki="testwiki")
    wait_for(lambda: refresh.tasks.get("plan") == "success", "the refresh did not start")
    file = home.example_file("Mercury", "Freddie Mercury", [SINGER])
    assert airflow.run("mention_update", examples_file=str(file)).state == refresh.wait().state == "success"
    assert answers(home) == ["Mercury (element)", MARKUP, "Freddie Mercury", "Quasar"]
    assert (home.current()["kind"], home.current()["models_trained"], airflow.published()) == ("build", 0, [1, 2, 3, 4])


def test_a_dump_that_the_gate_refuses_changes_nothing(airflow, home):
    before, path = answers(home), write_dump(home.folder / "a $(dump) {{ x }}.xml", topical_pages(8))
    run = airflow.run("wikipedia_refresh", path=str(path))
    assert (run.tasks["gate"], run.tries("gate"), run.tasks["publish"]) == ("failed", 1, "upstream_failed")
    assert all(part in run.log("gate") for part in ("articles fell from 68 to 14", "gate failed for good"))
    assert (answers(home), airflow.published()[-1]) == (before, 4)


@pytest.mark.parametrize(
    ("dag", "form", "task", "cause"),
    [
        ("wikipedia_refresh", {"path": "--absent.xml"}, "plan", "--absent.xml does not exist"),
        ("wikipedia_refresh", {"path": "x", "wiki": "testwiki"}, "wait_for_dump", "Leave one out"),
        ("mention_update", {"examples": "\n{oops"}, "retrain", "the pasted examples, line 2: not valid JSON"),
    ],
)
def test_a_bad_form_fails_once_with_its_cause(airflow, dag, form, task, cause):
    run = airflow.run(dag, **form)
    assert (run.state, run.tries(task), cause in run.log(task)) == ("failed", 1, True)


def test_a_value_of_the_wrong_type_starts_no_run(airflow):
    with pytest.raises(HTTPError) as refusal:
        airflow.start("registry_cleanup", keep=0)
    assert (refusal.value.code, "keep" in refusal.value.read().decode()) == (400, True)


def test_a_viewer_is_offered_no_action_and_an_expired_login_is_explained(airflow):
    with logged_in(airflow, "guest", "guest") as (page, frame):
        frame.get_by_role("link", name="Release 5").click()
        frame.get_by_role("heading", name="The gate").wait_for()
        assert frame.locator("summary").count() == 0
        show_mention(frame, "Java")
        assert frame.locator("summary").count() == 0
        page.context.clear_cookies()
        frame.get_by_role("link", name="Rules").click()
        expect(frame.get_by_role("alert")).to_contain_text("your login has expired")
        frame.get_by_role("link", name="Log in").click()
        page.locator("input[name=username]").wait_for()


def test_an_operator_looks_and_rolls_back_in_the_browser(airflow, home):
    with logged_in(airflow) as (page, frame):

        def look(name, heading):
            frame.get_by_role("heading", name=heading).first.wait_for()
            page.screenshot(path=home.folder / f"{name}.png")

        look("releases", "Releases")
        expect(frame.get_by_role("row", name="Release 5")).to_contain_text("articles fell from 68 to 14")
        frame.get_by_role("link", name="Release 4").click()
        look("release", "The gate")
        expect(frame.get_by_role("row", name="entities added")).to_contain_text("Quasar")
        page.evaluate("document.documentElement.className = 'dark'")
        expect(frame.locator("html")).to_have_css("color-scheme", "dark")
        show_mention(frame, "Java")
        look("mention", "Senses")
        expect(frame.get_by_role("row", name="active")).to_contain_text(BAND)
        confirm(frame, "Undo the last update", "withdraws example 1 of “Java”")
        expect(frame.get_by_role("status")).to_contain_text("Release 6 is current")
        assert answers(home)[1].startswith("Java (")
        stale = page.request.post(f"{airflow.url}/mentionary/rollback", form={"mention": "Mercury", "seen": 4})
        assert (stale.status, "Nothing was changed" in stale.text(), home.current()["id"]) == (409, True, 6)

        frame.get_by_role("link", name="All releases").click()
        frame.get_by_role("link", name="Release 5").click()
        confirm(frame, "Pin", "No cleanup will remove release 5")
        expect(frame.get_by_role("status")).to_contain_text("Release 5 is pinned")
        confirm(frame, "Promote", "although articles fell")
        expect(frame.get_by_role("status")).to_contain_text("release 7 is current")
        frame.get_by_role("link", name="All releases").click()
        expect(frame.get_by_role("row", name="Release 5 refused")).to_contain_text("Became Release 7")
        confirm(frame, "Undo the last build", "the build of release 4 in place of the build of release 7")
        expect(frame.get_by_role("status")).to_contain_text("The build is undone: release 8 is current")
        confirm(frame, "Roll back to 3", "in place of release 8")
        expect(frame.get_by_role("listitem").first).to_contain_text("rollback from release 8 to 3")
        expect(frame.get_by_role("listitem").nth(2)).to_contain_text("promotion from release 6 to 7")
        look("moves", "Rollbacks")
        assert answers(home) == ["Mercury (element)", MARKUP, "Freddie Mercury", None]

        page.goto(f"{airflow.url}/dags/mention_update")
        page.get_by_role("button", name="Trigger").first.click()
        page.get_by_text("The [[Monty Python|Python]] troupe made a film.").last.wait_for()
        page.screenshot(path=home.folder / "form.png", animations="disabled")


def test_a_change_from_a_page_reaches_the_dags_that_follow_releases(airflow):
    wait_for(lambda: airflow.published().count(3) == 2, "the rollback was not announced")
    assert [number for number in airflow.published() if number < 5] == [1, 2, 3, 3, 4]


def test_a_corpus_event_trains_the_document_model_alone(airflow, home):
    before = answers(home)
    corpus = write_lines(home.folder / "news.jsonl", [{"text": "We saw Java and Mercury."}])
    event = {"asset_id": airflow.asset("mentionary_corpus"), "extra": {"paths": [str(corpus)]}}
    airflow.call("/api/v2/assets/events", event)
    (run,) = wait_for(lambda: airflow.runs("global_model_training", "asset_triggered"), "no run was started")
    assert (run.wait().state, home.current()["models_trained"], answers(home)) == ("success", 0, before)
    assert home.snapshot().build.inputs.corpus
    assert "too small to train a document model" in run.log("publish")
    assert "too small to train a document model" in page_text(airflow, f"releases/{home.current()['id']}")


def test_the_cleanup_has_a_dry_run(airflow, home):
    before = answers(home)
    assert "Would remove releases 4, 6, 8: " in airflow.run("registry_cleanup", keep=1, dry_run=True).log("clean_up")
    assert "removed" not in {release["status"] for release in home.json("releases")}
    assert "Removed releases 4, 6, 8: " in airflow.run("registry_cleanup", keep=1).log("clean_up")
    assert answers(home) == before


def test_a_task_outlives_an_outage_of_dask_and_twenty_updates_all_land(airflow, deployment, home):
    deployment.kill("dask-scheduler", "dask-workers")
    run = airflow.start("wikipedia_refresh", path=str(write_dump(home.folder / "third.xml", topical_pages(90))))
    wait_for(lambda: run.tasks.get("ingest") == "up_for_retry", "the task did not fail")
    for service in "dask-scheduler", "dask-workers":
        deployment.start(service)
    assert (run.wait().state, "No Dask scheduler answers" in run.log("ingest")) == ("success", True)

    phrases = [f"Phrase{number}" for number in range(20)]
    runs = [airflow.start("mention_update", examples=pasted(phrase, phrase, "Jaguar")) for phrase in phrases]
    assert {run.wait().state for run in runs} == {"success"}
    assert [link.mention for link in home.linker().link(", ".join(phrases))] == phrases


def test_rules_are_added_and_withdrawn_through_the_form(airflow, home):
    run = airflow.run("mention_update", rules='always "the big rock" "Mercury (planet)"\r\n\r\nnever Quasar')
    assert "Added rule 1" in run.log("retrain")
    assert home.title("See the big rock.", "the big rock") == "Mercury (planet)"
    assert "the big rock" in page_text(airflow, "rules")
    assert {airflow.run("mention_update", remove_rules=ids).state for ids in (1, ["2", ""])} == {"success"}
    assert home.json("rule", "list") == []


def test_a_catalogue_is_loaded_through_the_form(airflow, home):
    run = airflow.run("catalogue_update", file="clients.csv")
    assert (run.state, "4 added" in run.log("load")) == ("success", True)
    assert home.json("entity", "C-003")["title"] == "Ada Okonkwo"
    assert "Ada Okonkwo" in page_text(airflow, "catalogue")


def test_a_catalogue_is_reloaded_from_a_connection_if_it_has_changed(airflow, home, postgres):
    server = urlsplit(url := postgres.new_database())
    login = {"host": server.hostname, "port": server.port, "login": "tester", "password": SECRETS["POSTGRES_PASSWORD"]}
    airflow.call(
        "/api/v2/connections", {"connection_id": "crm", "conn_type": "postgres", "schema": server.path[1:]} | login
    )
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("CREATE TABLE firms AS SELECT 7 AS number, 'Pellam Pumps' AS name")
        first = airflow.run("catalogue_update", connection="crm", table="firms", name="crm", columns=["id=number"])
        assert (first.tasks, airflow.run("catalogue_update").tasks) == ({"load": "success"}, {"load": "skipped"})
        database.execute("UPDATE firms SET name = 'Pellam Valves'")
    assert "1 changed" in (log := airflow.run("catalogue_update").log("load")) and login["password"] not in log
    assert home.json("entity", "crm:7")["title"] == "Pellam Valves"


def test_changed_pages_are_caught_up_with_through_the_form(airflow, home):
    (file := home.folder / "new.xml").write_text(
        (EXAMPLE / "krakatoa.xml").read_text().replace("examplewiki", "testwiki")
    )
    run = airflow.run("wikipedia_catch_up", files=[str(file), ""])
    assert (run.state, "new: Krakatoa" in run.log("catch_up")) == ("success", True)
    assert home.title("Ash fell from Krakatoa.", "Krakatoa") == "Krakatoa"
    assert "behind the wiki, which it has as of 2026-01-05" in page_text(airflow, "")
    assert "MENTIONARY_API_URL" in airflow.run("wikipedia_catch_up").log("catch_up")


def pages_of(deployment, home, *paths):
    command = [sys.executable, "-c", _READ_PAGES, "", "releases/1", "rules", "catalogue", *paths]
    variables = os.environ | deployment.variables("api-server") | {"MENTIONARY_DATABASE_URL": ""} | home.variables
    return subprocess.run(command, env=variables, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("archive", [EXAMPLE_ARCHIVE, LATEST_ARCHIVE])
def test_the_pages_show_a_released_home(deployment, archive, tmp_path):
    home = unpacked(archive, tmp_path)
    pages = pages_of(deployment, home, "releases/2", "mention?text=Python")
    assert all(part in pages for part in ("Changes since release 1", f"“Python” in release {home.current()['id']}"))


def test_the_pages_show_a_real_wikis_document_model(deployment, postgres, tmp_path):
    home = Home(tmp_path, database_url=postgres.new_database())
    home.ok("build", real_data("frwiki-sample"))
    pages, (measured,) = pages_of(deployment, home, "mention?text=Paris"), home.current()["gate"]["checks"][-1:]
    assert all(
        part in pages for part in ("Training loss", f"{measured['candidate']:.3f}", "fr.wikipedia.org/wiki/Paris")
    )


def test_no_password_is_in_a_log(deployment):
    logs = "".join(path.read_text() for path in deployment.folder.rglob("*.log"))
    assert "ingest: scan" in logs
    assert not [secret for secret in SECRETS.values() if secret in logs]
