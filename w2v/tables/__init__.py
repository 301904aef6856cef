"""The one reader of tables, as people, spreadsheets and programs save them.

`columns` streams the named columns of any table: delimited text (`headers`), `json_lines`, or
Parquet and DataFrames (`frames`). `sheets` reads small tables whose columns need no names. Under
both, `delimited` cuts lines into cells, and `detection` finds the delimiter and the first row.
"""
