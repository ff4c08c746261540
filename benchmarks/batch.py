"""Memory of `link --output` on the news corpora, once and ten times over. By `prior`, since only memory counts."""

from benchmarks.sample import DATA, WORK, Rows, built, watch


def measure() -> Rows:
    news, rows = b"".join(path.read_bytes() for path in sorted(DATA.glob("news/*.jsonl.gz"))), []
    source, output = WORK / "news.jsonl.gz", WORK / "news.parquet"
    for times in 1, 10:
        source.write_bytes(news * times)  # gzip members may follow each other
        rows.append(
            {"times": times} | watch(built(), "link", f"--input={source}", f"--output={output}", "--method=prior")
        )
    return rows
