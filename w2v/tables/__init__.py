"""The one reader of tables: logs, questions and rated pairs, as people and spreadsheets save them.

`delimited` cuts lines into cells, and `detection` finds the delimiter and where the table starts.
On those stand `columns`, which streams named columns, and `sheets`, which reads small tables.
"""
