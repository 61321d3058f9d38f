"""Small invented files in the layouts of the real ones, each with the tidy table that it holds."""

import numpy as np
import pandas as pd
import pyreadstat
import rdata

# For each shipped recipe, the real files' folder, the files, and the tidy file that they equal.
REAL = {
    "zhou-hey-lotteries": ("zhou-hey-2018", ["PcAll.txt"], "zhou-hey-lotteries"),
    "zhou-hey-budgets": ("zhou-hey-2018", ["AlloAll.txt"], "zhou-hey-budgets"),
    "halevy-persitz-zrill": (
        "halevy-persitz-zrill-2018",
        ["Data_HPZ_2018.csv"],
        "halevy-persitz-zrill-budgets",
    ),
    "andreoni-miller": (
        "andreoni-miller-2002",
        ["qHOLD_E1.txt", "qPASS_E1.txt"],
        "andreoni-miller-dictator",
    ),
    "choi": ("choi-2014", ["CKM_II_data.dta"], "choi-2014-budgets"),
    "zame-dictator": ("zame-social-risk", ["mmzame_decisions.rds"], None),
    "andersen": ("andersen-2008-denmark", ["tmp.dta"], None),
    "crosetto-filippin-rows": ("crosetto-filippin", ["cleanHL.dta"], None),
    "crosetto-filippin-gambles": ("crosetto-filippin", ["EG.csv"], None),
    "holt-laury-safe-count": ("crosetto-filippin", ["HL.csv"], None),
    "lejarraga": ("lejarraga-2019", ["Mouse_Trial1.txt", "GambleA.txt", "GambleB.txt"], None),
}
PAIR = "La1 Lp1 La2 Lp2 Ra1 Rp1 Ra2 Rp2"


def frame(header, *rows):
    return pd.DataFrame(rows, columns=header.split())


def real_files(name, shared_data):
    folder, files, _ = REAL[name]
    return [shared_data / "raw" / folder / file for file in files]


def invented(name, folder):
    """Writes the files, and returns their paths and the tidy table, which is worked out by hand."""
    contents, tidy = _INVENTED[name]()
    paths = [folder / file for file in REAL[name][1]]
    for path, content in zip(paths, contents, strict=True):
        if path.suffix == ".dta":
            pyreadstat.write_dta(content, path)
        elif path.suffix == ".rds":
            rdata.write_rds(path, content)
        else:
            path.write_text(content)
    return paths, tidy


def _gambles():
    sure = {1: (4, 4), 0: (4.5, 3.6)}
    rows = [
        (who, safe, at + 1, int(at + 1 == picked), good, 0.5, bad, 0.5)
        for who, safe, picked in ((11, 1, 5), (12, 0, 2))
        for at, (good, bad) in enumerate([sure[safe], (6, 3), (8, 2), (10, 1), (12, 0)])
    ]
    text = "subject,female,eg,safe\n11,1,5,1\n12,0,2,0\n"
    return [text], frame("subject menu alternative chosen a1 p1 a2 p2", *rows)


def _safe_counts():
    rows = [
        (
            who,
            k,
            1,
            2,
            k / 10,
            1.6,
            1 - k / 10,
            3.85,
            k / 10,
            0.1,
            1 - k / 10,
            choices[k - 1].strip(),
        )
        for who, choices in ((1, "LLLLRRRRRR"), (2, "R" * 10), (3, " " * 10))
        for k in range(1, 11)
    ]
    text = "subject,female,numbersafe\n1,1,4\n2,0,0\n3,0,NA\n"
    return [text], frame(f"subject problem list {PAIR} choice", *rows)


def _dictator():
    menus = [
        (40, 3, 1),
        (40, 1, 3),
        (60, 2, 1),
        (60, 1, 2),
        (75, 2, 1),
        (75, 1, 2),
        (60, 1, 1),
        (100, 1, 1),
    ]
    rows = [
        (
            who,
            at + 1,
            1 / hold,
            1 / give,
            tokens,
            kept * tokens * hold,
            (1 - kept) * tokens * give,
            tokens,
        )
        for who, kept in ((1, 1), (2, 0.2))
        for at, (tokens, hold, give) in enumerate(menus)
    ]
    tidy = frame("subject menu price1 price2 income x1 x2 tokens", *rows)
    wide = [tidy[good].round().astype(int).to_numpy().reshape(2, 8) for good in ("x1", "x2")]
    return ["".join(" ".join(map(str, row)) + "\n" for row in rows) for rows in wide], tidy


def _rounded():
    rows = [(102.0, "dictator", 80.0, 40.0, 20.0, 30.0)] * 10
    rows += [(103.0, "dictator", 50.0, 1.0, 25.0, 0.4), (103.0, "risk", 9.0, 9.0, 9.0, 0.0)]
    tidy = [(102, 40, 80, 30, 20)] * 10 + [(103, 0.9, 45, 0.4, 25)]
    return [frame("id treatment maxx maxy x y", *rows)], frame("subject max1 max2 x1 x2", *tidy)


def _wide():
    stems = [f"point{axis}0{n}" for axis in "xy" for n in "123"] + [
        f"{axis}c{n}" for axis in "xy" for n in "123"
    ]
    wide = frame(
        " ".join(["response new_nohhold nomem gender", *stems]),
        (2, 65, 2, 1, 10, 20, 30, 40, 50, 60, 5, 20, 0, 20, 0, 60),
        (0, 70, 1, 0, *[np.nan] * 12),
    )
    rows = [
        ("65-2", 10, 40, 0.5, 5, 20),
        ("65-2", 20, 50, 0.5, 20, 0),
        ("65-2", 30, 60, 0.5, 0, 60),
    ]
    return [wide], frame("subject max1 max2 prob1 x1 x2", *rows)


_INVENTED = {
    "zhou-hey-lotteries": lambda: (
        ["1,1,1,12,7,4,12,9,1\r\n1,2,2,12,3,4,12,8,1\r\n2,1,2,12,7,4,12,9,1\r\n"],
        frame(
            f"subject problem {PAIR} choice",
            (1, 1, 12, 0.7, 4, 0.3, 12, 0.9, 1, 0.1, "L"),
            (1, 2, 12, 0.3, 4, 0.7, 12, 0.8, 1, 0.2, "R"),
            (2, 1, 12, 0.7, 4, 0.3, 12, 0.9, 1, 0.1, "R"),
        ),
    ),
    "zhou-hey-budgets": lambda: (
        ["1,1,30,70,3,25,100,100\n1,2,100,0,8,200,50,100\n"],
        frame(
            "subject menu price1 price2 income prob1 x1 x2 tokens",
            (1, 1, 4, 1, 100, 0.3, 7.5, 70, 100),
            (1, 2, 0.5, 2, 100, 0.8, 200, 0, 100),
        ),
    ),
    "halevy-persitz-zrill": lambda: (
        ["5,1,15,20,30,40\n5,2,12.5,0,12.5,90\n"],
        frame(
            "subject max1 max2 prob1 x1 x2", (5, 30, 40, 0.5, 15, 20), (5, 12.5, 90, 0.5, 12.5, 0)
        ),
    ),
    "andreoni-miller": _dictator,
    "choi": _wide,
    "zame-dictator": _rounded,
    "andersen": lambda: (
        [
            frame(
                "id choice ra Vprizea1 Vprizea2 Vprizeb1 Vprizeb2 RowProbA choices",
                (1, 1, 0, *[np.nan] * 6),
                *[
                    (1, np.nan, 1, 20, 15, 40, 1, p, code)
                    for p, code in ((0.3, 0), (0.5, -1), (1, 1))
                ],
            )
        ],
        frame(
            f"subject list {PAIR} choice",
            *[
                (1, "20-15", 20, p, 15, 1 - p, 40, p, 1, 1 - p, x)
                for p, x in ((0.3, "L"), (0.5, "I"), (1, "R"))
            ],
        ),
    ),
    "crosetto-filippin-rows": lambda: (
        [
            frame(
                "id k CHOICE X1 X2 Y1 Y2 PX PY",
                (4, 1, 1, 3, 3, 7, 0.5, 1, 0.1),
                (4, 2, 0, 4, 3, 7, 0.5, 0.6, 0.6),
            )
        ],
        frame(
            f"subject problem list {PAIR} choice",
            (4, 1, 1, 3, 1, 3, 0, 7, 0.1, 0.5, 0.9, "L"),
            (4, 2, 1, 4, 0.6, 3, 0.4, 7, 0.6, 0.5, 0.4, "R"),
        ),
    ),
    "crosetto-filippin-gambles": _gambles,
    "holt-laury-safe-count": _safe_counts,
    "lejarraga": lambda: (
        [
            "1\t0\t\t1\t1\t1\t1\n0\t0\t1\t1\t1\t1\t1\n",
            "  9\t0.6\t2\t0.4\n-8\t0.1\t7\t0.89\n",
            "6\t0.5\t4\t0.5\n9\t0.8\t-5\t0.2\n",
        ],
        frame(
            f"subject problem {PAIR} choice",
            *[
                (who + 1, 1, 9, 0.6, 2, 0.4, 6, 0.5, 4, 0.5, x.strip())
                for who, x in enumerate("RL RRRR")
            ],
            *[(who + 1, 2, -8, 0.1, 7, 0.9, 9, 0.8, -5, 0.2, x) for who, x in enumerate("LLRRRRR")],
        ),
    ),
}


def assert_same(data, expected):
    """The same rows, covariates aside."""
    own, theirs = (
        x.to_frame().drop(columns=[*x.covariates, *getattr(x, "varying", ())])
        for x in (data, expected)
    )
    pd.testing.assert_frame_equal(own, theirs, rtol=1e-9, atol=1e-12)
