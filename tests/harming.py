"""SQL that would harm an unguarded SQLite, each with a part of the error that it should get."""

ENDLESS = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c)"
LONG = "replace(hex(zeroblob(2400)), '0', 'a')"
STOPPED, TOO_BIG, BARRED = "more work than is allowed", "too big", "not available here"
DOUBLING = ", ".join(f"c{n + 1} AS (SELECT p.x FROM c{n} p, c{n} q)" for n in range(21))
SUMMING = ", ".join(f"c{n + 1} AS (SELECT {' + '.join('x' * 60)} AS x FROM c{n})" for n in range(6))
VIEWS = "; ".join(f"CREATE TEMP VIEW v{n + 1} AS SELECT {' + '.join('x' * 60)} AS x FROM v{n}" for n in range(6))
HARMFUL = {
    f"WITH c0 AS (SELECT 1 x), {DOUBLING} SELECT * FROM c21": "too complex",
    f"WITH c0 AS (SELECT rootpage x FROM sqlite_master), {SUMMING} SELECT * FROM c6": "too complex",
    f"CREATE TEMP VIEW v0 AS SELECT rootpage x FROM sqlite_master; {VIEWS}; SELECT * FROM v6": "too complex",
    "ATTACH 'stolen.db' AS other": BARRED,
    "VACUUM INTO 'stolen.db'": BARRED,
    "PRAGMA writable_schema = ON": BARRED,
    "PRAGMA hard_heap_limit = 1": BARRED,
    "PRAGMA max_page_count = 99999999": BARRED,
    "SELECT * FROM pragma_database_list": BARRED,
    f"{ENDLESS} SELECT COUNT(*) FROM c": STOPPED,
    "SELECT COUNT(*) FROM " + ", ".join(f"sqlite_master t{n}" for n in range(40)) + ", (VALUES (1), (2))": STOPPED,
    "SELECT randomblob(3e8)": BARRED,
    "SELECT zeroblob(3e8)": TOO_BIG,
    "WITH RECURSIVE c(s) AS (SELECT 'x' UNION ALL SELECT s || s FROM c) SELECT MAX(length(s)) FROM c": TOO_BIG,
    f"SELECT {LONG} LIKE '%' || {LONG} || 'b'": "pattern too complex",
    f"{ENDLESS} SELECT SUM({LONG} || n LIKE '%' || substr({LONG}, 1, 150) || 'b') FROM c": STOPPED,
    "SELECT printf('%.*c', 3e8, 'x')": "width or precision",
    "SELECT format('%.300000000c', 'x')": "width or precision",
    "SELECT printf(CAST('%.300000000c' AS BLOB), 'x')": "width or precision",
    f"SELECT ltrim({LONG}, replace({LONG}, 'a', 'b') || 'a')": "too long",
    f"SELECT replace({LONG}, 'a', {LONG})": TOO_BIG,
    f"CREATE TEMP TABLE flood AS {ENDLESS} SELECT {LONG} FROM c": "is full",
    f"{ENDLESS} SELECT {LONG} || n FROM c ORDER BY 1": STOPPED,
    f"{ENDLESS} SELECT COUNT(DISTINCT {LONG} || n) FROM c": STOPPED,
    f"{ENDLESS} SELECT group_concat(n) FROM c": STOPPED,
    f"{ENDLESS} SELECT json_group_array({LONG}) FROM c": BARRED,
    "SELECT sql FROM sqlite_stmt": "sqlite_stmt",
    "SELECT load_extension('x')": BARRED,
    "CREATE VIRTUAL TABLE temp.v USING fts4(a)": BARRED,
    "SELECT random()": BARRED,
    "SELECT 1\0; SELECT 2": "null character",
    "SELECT 1 /*" + "x" * 20_000: "Keep it within 20,000",
    "-- nothing": "no statement",
}
