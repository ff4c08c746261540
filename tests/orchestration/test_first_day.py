"""A new user's day with the example wiki, under a real scheduler and in one browser. The tests build on each other."""

import re
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request

import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from mentionary.registry import schema
from support.airflow import DIRECT, Airflow, wait_for
from support.airflow_pages import DESKTOP, PHONE, button_of, logged_in, show_mention
from support.deployment import compose_config, deployed
from support.dumps import topical_pages, write_dump
from support.home import Home, write_lines
from support.needs import EXAMPLE

# The words that lie past the right edge of the window, or of a box that scrolls.
OUT_OF_SIGHT = """root => {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), range = new Range(), found = [];
    while (texts.nextNode()) {
        let edge = document.documentElement.clientWidth;
        for (let box = texts.currentNode.parentElement; box; box = box.parentElement)
            if (getComputedStyle(box).overflowX !== "visible") edge = Math.min(edge, box.getBoundingClientRect().right);
        range.selectNode(texts.currentNode);
        if (range.getBoundingClientRect().right > edge + 1) found.push(texts.currentNode.data);
    }
    return found.filter((text) => text.trim());
}"""


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, postgres):
    with deployed(tmp_path_factory.mktemp("deployed"), postgres, {}) as running:
        yield running


@pytest.fixture(scope="module")
def airflow(deployment):
    return deployment.airflow


@pytest.fixture(scope="module")
def home(deployment):
    given = deployment.variables("scheduler")
    return Home(
        deployment.folder, **{name: given[f"MENTIONARY_{name.upper()}"] for name in ("database_url", "dask_address")}
    )


@pytest.fixture(scope="module")
def session(airflow):
    with logged_in(airflow) as (page, _):
        yield page


@pytest.fixture
def page(session):
    session.set_viewport_size(DESKTOP)
    return session


@pytest.fixture
def frame(page, airflow):
    """The list of releases, in Airflow's frame."""
    frame = page.frame_locator("iframe")
    if "/plugin/" not in page.url:
        page.goto(f"{airflow.url}/plugin/mentionary")
    follow(page, frame.get_by_role("link", name="All releases"))
    return frame


def follow(page, link):
    link.wait_for()
    with page.main_frame.child_frames[-1].expect_navigation():
        link.click()


def sent(airflow, path, token=None, form=None, **headers):
    """Returns the status that a request ends with, and the address."""
    headers |= {"Cookie": f"_token={token}"} if token else {}
    try:
        reply = DIRECT.open(Request(f"{airflow.url}/mentionary/{path}", form and urlencode(form).encode(), headers))
    except HTTPError as error:
        reply = error
    return reply.status, reply.url


def test_the_compose_file_needs_its_secrets_and_publishes_on_loopback(deployment, tmp_path):
    assert "in docker/.env" in compose_config(tmp_path, {}).stderr
    ports = [port for service in deployment.services.values() for port in service.get("ports", ())]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_the_first_link_leads_to_the_dag_that_builds_the_example(airflow, home, page, frame):
    wait_for(lambda: airflow.call("/api/v2/dags/wikipedia_refresh"), "the DAG was not loaded")
    frame.get_by_role("link", name="wikipedia_refresh").click()
    page.wait_for_url("**/dags/wikipedia_refresh")
    page.get_by_role("button", name="Trigger").first.click()
    page.get_by_role("dialog").get_by_role("button", name="Trigger").click()
    (run,) = wait_for(lambda: airflow.runs("wikipedia_refresh", "manual"), "no run was started", 30)
    page.goto("about:blank")  # or it would poll the server all through the build
    assert (set(run.wait().tasks.values()), airflow.published()) == ({"success"}, [1])
    assert home.title("Mercury is the closest planet to the Sun.", "Mercury") == "Mercury (planet)"


def test_the_forms_samples_work_on_the_example(airflow, home):
    dag = airflow.call("/api/v2/dags/mention_update/details")
    blocks = re.findall(r"(?:^    .*\n)+", dag["doc_md"], re.M)
    for field, block in zip(("examples", "rules"), blocks, strict=True):
        assert dag["params"][field]["description"].partition("such as: ")[2] in map(str.strip, block.splitlines())
        assert airflow.run("mention_update", **{field: block}).state == "success"
    assert home.title("The Python troupe made a film.", "Python") == "Monty Python"
    assert (home.title("See the red planet.", "the red planet"), airflow.published()) == ("Mars", [1, 2, 3])


def test_a_log_has_the_answers_and_the_cause_in_sight(airflow, home, page):
    taught = airflow.runs("mention_update", "manual")[0]
    empty = airflow.run("mention_update")
    assert (empty.state, empty.tries("retrain")) == ("failed", 1)
    log = page.get_by_test_id("virtualized-list").last
    for run, words in (empty, "Fill in “Examples” or “Rules”"), (taught, "after Monty Python"):
        page.goto(run.page_of("retrain"))
        expect(log).to_contain_text(words)
        expect(log).not_to_contain_text(re.compile(r"task_runner|--examples|mentionary rule"))
        assert log.evaluate(OUT_OF_SIGHT) == []
    page.keyboard.press("w")  # unwrapped, as in an Airflow of the user's own
    page.wait_for_function("localStorage.log_wrap === 'false'")
    assert log.evaluate(OUT_OF_SIGHT) == []
    page.keyboard.press("w")
    page.set_viewport_size(PHONE)
    page.get_by_role("button", name="fullscreen").click()
    expect(page.get_by_role("dialog")).to_contain_text("after Monty Python")
    page.screenshot(path=home.folder / "log.png", animations="disabled")
    assert log.evaluate(OUT_OF_SIGHT) == []


def test_an_export_is_adopted_through_the_form(airflow, home):
    home.ok("export", export := home.folder / "the export", "--release", 1)
    assert airflow.run("wikipedia_catch_up", export=str(export)).state == "success"
    assert (home.current()["note"], airflow.published()[-1]) == ("release 1 of the export", 4)
    assert home.title("The Python troupe made a film.", "Python") == "Monty Python"


def test_the_pages_need_a_login_and_writes_a_permission(airflow, home):
    def status(*arguments, **options):
        return sent(airflow, *arguments, **options)[0]

    guest, form = Airflow(airflow.folder, airflow.url, "guest", "guest").token, {"to": 1}
    paths = "", "releases/1", "mention?text=Java"
    assert [status(path) for path in paths] + [status("rollback", form=form)] == [401] * 4
    assert [status(path, guest) for path in (*paths, "releases/99", "openapi.json")] == [200, 200, 200, 400, 404]
    assert status("rollback", guest, form) == status("rollback", airflow.token, form, Origin="http://x") == 403
    assert [status(path, guest, {"release": 1, "seen": 4, "pinned": True}) for path in ("pin", "promote")] == [403] * 2
    assert home.current()["id"] == 4


def test_the_catalogue_shows_what_the_wiki_has_and_what_has_changed(airflow, home, page, frame):
    home.ok("catalogue", "load", EXAMPLE / "clients.csv")
    (file := home.folder / f"{'clients_' * 12}.csv").write_text(
        "id,name,description,type,wikipedia,url\n"
        f"C-001,Mercury Couriers,,{'courier' * 20},,{airflow.url}/api/v2/version\n"
        "C-002,NASA,,organisation,NSAA,\n"
        f"C-004,Jakarta,The site of our warehouse,place,jakarta,\nC-005,Batavia,{'<b>' * 40},,Jakarta,\n"
    )
    home.ok("catalogue", "load", file)
    frame.get_by_role("link", name="Catalogue").click()
    expect(frame.get_by_role("row", name="C-002")).to_contain_text("has no article 'NSAA'. Did you mean 'NASA'?")
    expect(frame.get_by_role("row", name="C-005")).to_contain_text("'Jakarta' already has the id C-004")
    expect(frame.get_by_role("table").get_by_role("link")).to_have_text(["Jakarta"])
    frame.get_by_role("link", name="All releases").click()
    frame.get_by_role("link", name="Release 6").click()
    expect(frame.get_by_role("row", name="rows changed")).to_contain_text("C-004: Jakarta (wikipedia '' -> 'jakarta')")

    show_mention(frame, "Mercury Couriers")
    with page.context.expect_page() as opened:
        frame.get_by_role("link", name="Mercury Couriers").click()
    opened.value.wait_for_url("**/api/v2/version")
    assert opened.value.evaluate("[opener, document.referrer]") == [None, ""]
    opened.value.close()


def test_accuracy_is_plotted_as_the_gate_compared_it(home, page, frame):
    assert "articles fell" in home.error(
        "build", write_dump(home.folder / "x.xml", topical_pages(3), wiki="examplewiki")
    )
    registry = home.registry()
    # The example holds no article out. These are the figures of a wiki whose later links are harder.
    for number, current, candidate in (1, None, 0.95), (4, 0.8, 0.85), (7, 0.9, 0.88):
        check = {"name": "held-out articles", "size": 400, "current": current, "candidate": candidate, "passed": True}
        gate = (verdict := registry.release(number).gate) | {"checks": [*verdict["checks"], check]}
        with registry.database.writing() as connection:
            connection.execute(sa.update(schema.releases).where(schema.releases.c.id == number).values(gate=gate))
    follow(page, frame.get_by_role("link", name="All releases"))
    expect(frame.locator("figure .row")).to_have_text(
        [
            "-0.020 from release 6 to 7: 0.900 → 0.880 on 400 links failed the gate",
            "+0.050 from release 3 to 4: 0.800 → 0.850 on 400 links",
        ]
    )
    (fall, rise), zero = (
        (each.bounding_box() for each in frame.locator("figure rect").all()),
        frame.locator("line").first,
    )
    middle = pytest.approx(zero.bounding_box()["x"], abs=2)
    assert (fall["x"] + fall["width"], rise["x"], rise["width"] / fall["width"]) == (
        middle,
        middle,
        pytest.approx(2.5, 0.02),
    )


def test_nothing_is_off_the_screen(home, page, frame):
    for name, steps in {
        "releases": ["All releases"],
        "refused": ["Release 7"],
        "changed": ["All releases", "Release 6"],
        "catalogue": ["Catalogue"],
        "rules": ["Rules"],
        "mention": [],
    }.items():
        for step in steps:
            follow(page, frame.get_by_role("link", name=step))
        if not steps:
            show_mention(frame, "Python")
        frame.locator("details").evaluate_all("all => all.forEach((each) => each.open = true)")
        for width in 1400, 1040, 768, PHONE["width"]:
            page.set_viewport_size(PHONE | {"width": width})
            page.screenshot(path=home.folder / f"{name}-{width}.png")
            assert frame.locator("body").evaluate(OUT_OF_SIGHT) == [], (name, width)
            assert frame.locator("html").evaluate("html => html.scrollWidth - html.clientWidth") == 0, (name, width)


def test_a_form_that_comes_twice_acts_once_and_says_so(airflow, home):
    taught = next(each["fingerprint"] for each in home.json("show", "Python")["versions"] if each["current"])
    for path, form, made in (
        ("rollback", {"mention": "Python", "seen": 6}, 8),
        ("rollback", {"mention": "Python", "version": taught, "seen": 8}, 9),
        ("promote", {"release": 7, "seen": 9}, 10),
        ("rollback", {"build": True, "seen": 10}, 11),
        ("rollback", {"to": 9, "seen": 11}, 9),
    ):
        arguments = airflow, path, airflow.token, form
        with ThreadPoolExecutor() as pool:
            at_once = [pool.submit(sent, *arguments) for _ in range(2)]
        ((status, address),) = {*(each.result() for each in at_once), sent(*arguments)}
        assert (status, f"release={made}" in address, home.current()["id"]) == (200, True, made)
        for other in {"mention": "Java"}, {"to": 1}:
            assert sent(airflow, "rollback", airflow.token, other | {"seen": form["seen"]})[0] == 409
    notes = {each["id"]: each["note"] for each in home.json("releases")}
    assert (len(notes), notes[8]) == (11, "Python without the update of release 2")
    assert notes[11] == "the build of release 4 in place of the build of release 10"


def test_a_double_click_back_and_a_reload_tell_the_truth(home, page, frame):
    expect(frame.locator("figure .row")).to_have_count(2)  # the promotion was not measured again
    button_of(frame, "Roll back to 8", "in place of release 9").dblclick(delay=20)
    expect(frame.get_by_role("status")).to_have_text("Release 8 is current again.")
    button_of(frame, "Roll forward to 9", "in place of release 8").click()
    expect(frame.get_by_role("status")).to_have_text("Release 9 is current again.")
    page.evaluate("history.back()")
    expect(frame.get_by_role("status")).to_have_text("Release 9 has become current since release 8 was.")

    button = button_of(frame, "Roll back to 1", "in place of release 9")
    home.ok("rollback", "--to", 6)
    button.click()
    expect(frame.get_by_role("alert")).to_contain_text("Nothing was changed: release 6 has become current")
    frame.get_by_role("link", name="the releases").click()
    frame.get_by_role("heading", name="Releases").wait_for()
    page.evaluate("history.back()")
    page.wait_for_function("frames[0].navigation.currentEntry.index < frames[0].navigation.entries().length - 1")
    expect(frame.get_by_role("row", name="Release 6 current")).to_be_visible()

    button = button_of(frame, "Roll back to 1", "in place of release 6")
    home.ok("rollback", "--to", 9)
    button.click()
    page.wait_for_url("**/mentionary/rollback")
    page.reload()
    expect(frame.get_by_role("row", name="Release 9 current")).to_be_visible()


def test_the_keyboard_alone_will_do(home, page, frame):
    def press_enter_on(control, typing=""):
        control.wait_for()
        for _ in range(40):
            page.keyboard.press("Tab")
            if control.evaluate("each => document.hasFocus() && each.matches(':focus-visible')"):
                page.keyboard.type(typing)
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab does not reach {control}")

    page.get_by_role("link", name="Mentionary").first.focus()
    press_enter_on(frame.get_by_label("Mention"), "Python")
    press_enter_on(frame.get_by_text("Undo the last update…"))
    press_enter_on(frame.get_by_role("button", name="Undo the last update"))
    expect(frame.get_by_role("status")).to_contain_text("Release 12 is current")
    assert home.title("The Python troupe made a film.", "Python") != "Monty Python"
    press_enter_on(frame.get_by_role("link", name="Rules"))
    press_enter_on(frame.get_by_role("link", name="mention_update"))
    page.wait_for_url("**/dags/mention_update")


def test_the_archive_takes_a_folders_new_files_and_follows_releases(airflow, home):
    def events():
        found = airflow.call(f"/api/v2/assets/events?asset_id={airflow.asset('mentionary_archive')}")
        return [event["extra"] for event in found["asset_events"]]

    (inbox := home.folder / "inbox").mkdir()
    write_lines(inbox / "1.jsonl", [{"id": "a", "body": "We went to Rome."}, {"id": "b", "body": "We like coffee."}])
    assert airflow.run("archive_update", folder=str(inbox), text_column="body").tasks["add"] == "success"
    assert airflow.run("mention_update", rules="never Rome").state == "success"
    assert wait_for(lambda: events()[1:] and events(), "the release did not lead to a relink", 120) == [
        {"added": 2, "replaced": 0, "unchanged": 0},
        {"documents": 2, "relinked": 1, "changed": ["a"], "changed_count": 1},
    ]
    write_lines(inbox / "2.jsonl", [{"id": "c", "body": "Rome", "date": "03/04/2005"}])
    refused = airflow.run("archive_update", folder=str(inbox))
    assert (refused.state, refused.tasks, refused.tries("add")) == ("failed", {"add": "failed", "relink": "skipped"}, 1)
    assert "is ambiguous" in refused.log("add")
