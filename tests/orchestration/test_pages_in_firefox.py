"""Leaving Airflow's frame, and the history inside it, differ between browsers."""

import pytest

from support.airflow import wait_for
from support.deployment import deployed
from support.firefox import ENTER, firefox
from support.needs import EXAMPLE


@pytest.mark.slow
def test_firefox_follows_links_out_of_the_frame_and_rolls_back(tmp_path, postgres):
    with deployed(tmp_path, postgres, {}) as deployment, firefox() as page:
        airflow, home = deployment.airflow, deployment.home

        def open_pages():
            page.do("url", url=f"{airflow.url}/plugin/mentionary")
            page.enter_frame()

        page.do("window/rect", width=1280, height=850)
        page.do("url", url=f"{airflow.url}/api/v2/version")
        page.do("cookie", cookie={"name": "_token", "value": airflow.token})
        open_pages()
        page.click("//a[.='wikipedia_refresh']")
        wait_for(lambda: page.get("url").endswith("/dags/wikipedia_refresh"), "the link did not leave the frame", 60)

        home.ok("build", EXAMPLE / "wiki.xml")
        (file := tmp_path / "clients.csv").write_text(f"id,name,url\nC-1,Kelvor,{airflow.url}/api/v2/version\n")
        home.ok("catalogue", "load", file)
        page.do("window/rect", width=500, height=850)
        open_pages()
        page.type("//input[@name='text']", "Kelvor" + ENTER)
        page.click("//a[.='Kelvor']")
        wait_for(lambda: len(page.get("window/handles")) == 2, "no tab was opened", 60)

        page.click("//a[.='All releases']")
        for action, release in ("Roll back to 1", 1), ("Roll forward to 2", 2):
            page.click(f"//summary[contains(., '{action}')]")
            page.click(f"//button[contains(., '{action}')]")
            page.element(f"//*[@role='status'][contains(., 'Release {release} is current again')]")
        page.do("frame", id=None)
        page.run("history.back()")
        page.enter_frame()
        page.element("//*[@role='status'][contains(., 'Release 2 has become current since')]")
        page.screenshot(tmp_path / "back.png")
        assert home.current()["id"] == 2
