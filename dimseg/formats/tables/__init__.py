"""Tables: word and segment tables, users' spreadsheets, speakers and features."""
