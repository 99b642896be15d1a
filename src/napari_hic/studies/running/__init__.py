"""Running a row of the table of workflows on parts of open maps, for both front ends."""
