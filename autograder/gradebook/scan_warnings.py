"""Notes on an exam's scans that no student's own status would show."""

from autograder.errors import counted, some
from autograder.gradebook.records import Records

WAITING = "SELECT count(*) FROM uat_scan_page WHERE assignment = ? AND state IN ('unplaced', 'disputed')"
UNMARKED = "SELECT copy FROM uat_scan_unmarked WHERE assignment = ?"
UNCOUNTED = """
SELECT copy FROM uat_scan_page WHERE assignment = ? AND state = 'placed'
EXCEPT SELECT copy FROM uat_result WHERE assignment = ? AND medium = 'paper'"""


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
    return warnings
