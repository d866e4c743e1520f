"""Notes on an exam's scans that no student's own status would show."""

from autograder.errors import counted, some
from autograder.gradebook.records import Records

WAITING = "SELECT count(*) FROM uat_scan_page WHERE assignment = ? AND state IN ('unplaced', 'disputed')"
UNMARKED = "SELECT copy FROM uat_scan_unmarked WHERE assignment = ?"
UNCOUNTED = """
SELECT copy FROM uat_scan_page WHERE assignment = ? AND state = 'placed'
EXCEPT SELECT copy FROM uat_result WHERE assignment = ? AND medium = 'paper'"""
UNSCANNED = """
SELECT student FROM uat_result WHERE assignment = ? AND medium = 'paper' AND copy NOT IN
(SELECT copy FROM uat_scan_page WHERE assignment = ? AND state = 'placed') ORDER BY student"""
ANY_PLACED = "SELECT 1 FROM uat_scan_page WHERE assignment = ? AND state = 'placed' LIMIT 1"


def scan_warnings(records: Records) -> list[str]:
    name, warnings = records.name, []
    if pages := records.sql(WAITING, name)[0][0]:
        warnings.append(f"A person must place {counted(pages, 'scanned page')}, under Scans in `uat serve`.")
    if records.sql(UNMARKED, name):
        warnings.append(f"Some scans have changed since they were marked. Run `uat exam mark {name}`.")
    elif copies := [copy for (copy,) in records.sql(UNCOUNTED, name, name)]:
        warnings.append(
            f"These scanned copies count for nobody yet: {some(copies)}. Say who sat each, under Scans in "
            "`uat serve`."
        )
    if students := _partly_typed(records):
        warnings.append(
            f"No page is scanned for {some(students)}, and a sheet leaves whole questions of theirs empty. "
            "Those count as blank, so scan any paper that was missed."
        )
    return warnings


def _partly_typed(records: Records) -> list[str]:
    """A sheet that was marked before any scans must not hide that a script missed the scanner."""
    if not records.sql(ANY_PLACED, records.name):
        return []
    students = []
    for (student,) in records.sql(UNSCANNED, records.name, records.name):
        record = records.record(student)
        for parts in record.rows.values() if record else []:
            if {verdict.outcome for part in parts for verdict in part.verdicts} == {"blank"}:
                students.append(student)
                break
    return students
