"""Stories for an archive on the example wiki."""

from deltalake import DeltaTable

from mentionary import Archive
from support.home import write_lines

STORIES = [
    {"id": "a", "date": "2005-01-03", "text": "James Gosling flew to Jakarta. Gosling met Quentin Zorblatt."},
    {
        "id": "b",
        "date": "2005-01-20",
        "text": "NASA opened an office in Jakarta with the Kelvor Quantum Institute (KQI).",
    },
    {"id": "c", "date": "2005-02-11", "text": "Mercury is the closest planet to the Sun, says NASA."},
    {"id": 7, "date": "2005-02-12", "text": "Shares rose after Mr Zorblatt praised KQI and its coffee."},
    {"id": "e", "date": None, "text": "The compiler was written in Rome by QUENTIN ZORBLATT."},
]


def archive_of(home):
    with home.active():
        return Archive.open()


def with_stories(home, stories=STORIES, *options):
    home.ok("archive", "add", write_lines(home.folder / "stories.jsonl", stories), *options)
    return home


def stored_rows(home):
    """As a program would read them without Mentionary."""
    return DeltaTable(home.path / "archive").to_pyarrow_table(engine="datafusion").to_pylist()


def ids(rows):
    return [row["id"] for row in rows]
