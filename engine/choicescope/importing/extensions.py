"""The kinds of file that are read. Dialogs offer these, and the self-test reads one of each."""

EXTENSIONS = "csv tsv txt dat xlsx xlsm xlsb xls ods dta sav zsav rds rda rdata RData"
