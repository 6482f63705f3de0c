SET autoinstall_known_extensions = false;
SET autoload_known_extensions = false;
SET enable_progress_bar = false;
SET TimeZone = 'UTC';
SET Calendar = 'gregorian';

-- What a cell's text means. Each is NULL where it cannot be read, and begins with a cheap test that settles most rows.
CREATE MACRO filled(t) AS CASE WHEN t >= '!' THEN t ELSE nullif(trim(t), '') END;

CREATE MACRO is_nothing(t) AS
    t IS NULL OR lower(trim(t)) IN ('', 'n/a', 'na', 'nan', 'null', 'none', '-', '#n/a', '(not set)', '\n', '<na>');

-- Zeros are the advertising id of everyone who has opted out.
CREATE MACRO is_nobody(t) AS CASE WHEN strlen(t) > 12 AND t >= '!' THEN t = '00000000-0000-0000-0000-000000000000'
    ELSE is_nothing(t) OR lower(trim(t, ' ()<>')) IN ('null', 'nil', 'none', 'not set', 'undefined', 'unknown', 'anonymous')
    END;

CREATE MACRO is_rounded(t) AS CASE WHEN contains(t, '+') THEN regexp_full_match(trim(t), '-?\d([.,]\d+)?[eE]\+\d+') END;

-- A spreadsheet or pandas may have turned the id 12 into 12.0.
CREATE MACRO user_id(t) AS CASE WHEN strlen(t) = length(t) AND NOT contains(t, ' ') AND NOT suffix(t, '.0') THEN t
    ELSE nfc_normalize(regexp_replace(trim(t), '^(\d+)\.0$', '\1')) END;

CREATE MACRO day_of(d) AS (d - DATE '1970-01-01')::INTEGER;

-- A time with an offset counts on its day in UTC.
CREATE MACRO iso_day(t) AS CASE WHEN t BETWEEN '1990' AND '2100' AND t LIKE '____-%' THEN day_of(
    CASE WHEN strlen(t) >= 20 AND NOT suffix(t, 'Z') AND regexp_matches(t, ':\d\d(\.\d+)? ?[+-]\d')
    THEN make_timestamp(epoch_us(try_cast(trim(t) AS TIMESTAMPTZ)))::DATE ELSE try_cast(t AS DATE) END) END;

-- From 1990 to 2099, 20240131, a spreadsheet's serial and Unix time in each unit have ranges of their own.
CREATE MACRO numeric_day(n) AS CASE
    WHEN n BETWEEN 19900101 AND 20991231 THEN day_of(try_strptime(floor(n)::BIGINT::VARCHAR, '%Y%m%d')::DATE)
    WHEN n BETWEEN 32874 AND 73050 THEN floor(n - 25569)
    WHEN n BETWEEN 631152e3 AND 41024448e2 THEN floor(n / 864e2)
    WHEN n BETWEEN 631152e6 AND 41024448e5 THEN floor(n / 864e5)
    WHEN n BETWEEN 631152e9 AND 41024448e8 THEN floor(n / 864e8)
    WHEN n BETWEEN 631152e12 AND 41024448e11 THEN floor(n / 864e11) END::INTEGER;

-- Without the CASE, DuckDB would work out parts of both for rows that another reader has settled.
CREATE MACRO any_day(t) AS CASE WHEN t NOTNULL THEN coalesce(iso_day(trim(t)), numeric_day(try_cast(t AS DOUBLE))) END;

CREATE MACRO without_clock(t) AS
    regexp_replace(trim(t), '(?i)[ T,]+(at )?\d\d?:\d\d(:\d\d([.,]\d+)?)?[\s\x{202f}]?([AP]M)? ?(Z|UTC|GMT)?$', '');

CREATE MACRO bare(t) AS regexp_replace(t, '[\s\x{a0}\x{202f}\x{2019}'']', '', 'g');

CREATE MACRO with_point(t) AS CASE
    WHEN regexp_full_match(bare(t), '\+?([1-9]\d{0,2}(,\d{3})+|\d{0,15})(\.\d*)?|\d(\.\d*)?[eE](-\d+|\+?0*1?\d)')
    THEN try_cast(replace(bare(t), ',', '') AS DOUBLE) END;

CREATE MACRO with_comma(t) AS with_point(translate(t, '.,', ',.'));

CREATE MACRO seconds(t) AS
    CASE WHEN regexp_full_match(bare(t), '\d+(:\d\d){1,2}') THEN epoch(try_cast(bare(t) AS INTERVAL)) END;
