"""The table of features that Opu et al. published. Training takes only the genres from it."""

import pandas as pd

from crashguard.appq.forecast.genres import find_genre
from crashguard.errors import UserError


def read_genres(path: str) -> pd.Series[str]:
    return read_table(path)["genreId"].dropna().map(find_genre)


def read_table(path: str) -> pd.DataFrame:
    cure = "use the authors' file, or a gzipped CSV with a row for each app and the columns package and genreId"
    try:
        table = pd.read_csv(path, index_col="package")
    except (ValueError, OSError, EOFError) as error:
        raise UserError(f"cannot read {path} ({str(error).strip()}); {cure}") from None
    if "genreId" not in table or table.index.has_duplicates:
        raise UserError(f"{path} has no genres, or has an app twice; {cure}")
    return table
