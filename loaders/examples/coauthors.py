"""Research groups from a table of papers.

    python coauthors.py papers.csv

The table has a row for each paper, and a column `authors` such as `Lee, J; Okafor, N`.
"""

import sys

import pandas as pd

import overlace as ol


def main(path: str) -> None:
    papers = pd.read_csv(path, dtype="str", keep_default_na=False)
    authors = papers["authors"].str.split(";").explode().str.strip()
    authors = authors[authors != ""]
    authorship = ol.read(pd.DataFrame({"entity": authors.array, "group": authors.index}))
    coauthors = authorship.project()  # a link weighs the number of papers in common

    with ol.connect() as db:
        db.save(coauthors, "coauthors")
        db.analyze("coauthors")
        print(db.query("affiliations", network="coauthors"))


if __name__ == "__main__":
    main(*sys.argv[1:])
