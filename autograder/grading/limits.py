"""The limits on a submission. docs/sandbox.md lists them for users."""

MB = 2**20

# What is handed in. The limit for one file is in files/archives.py.
SUBMISSION_BYTES = 200 * MB
UPLOAD_BYTES = 30 * MB  # through the server
FILES = 2000
CELLS = 3000
SOURCE_BYTES = MB
STATEMENTS = 10_000
BESIDE_BYTES = 64 * MB  # of other files, which its code can read
PICTURE_BYTES = 20 * MB  # in its essays

# What it does when it runs. CPU time is each problem's own `cpu_seconds`.
MEMORY_BYTES = 1024 * MB
SCRATCH_BYTES = 64 * MB
SCRATCH_FILES = 1000
REPLY_TEXT_BYTES = 16 * MB
REPLY_ARRAY_BYTES = 64 * MB
OUTPUT_CHARACTERS = 4000  # kept for each cell
FIGURES = 40
PICTURE_SECONDS = 5  # for one of our picture cells, which carry no marks
HURRIED_SECONDS = 0.5  # for later pictures once one has run out of time, and for a function that never ends
HURRIED_SHARE = 1 / 20  # of its limit, which such a function gets if that is longer
IMAGE_BYTES = MB
STOPS = 60  # after this many, a person marks what is left
NOTEBOOK_SECONDS = 3600  # of CPU time; after this too, a person marks what is left
WALL_SECONDS = 600  # for one step: only an overloaded machine gets here, so it is our error
