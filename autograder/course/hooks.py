"""What nbgrader_config.py calls. It names our classes by string, so that loading the config stays quick."""

import contextlib
import os
import re
import sysconfig
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_core.paths import jupyter_config_path
from traitlets import import_item
from traitlets.config import Config
from traitlets.config.loader import JSONFileConfigLoader, PyFileConfigLoader

from autograder.course.nbgrader_permissions import guard
from autograder.course.settings import CourseSettings, read_settings
from autograder.errors import UatError

OURS = "autograder.integrations.nbgrader"
STOCK_EXCHANGE = Path("/usr/local/share/nbgrader/exchange")
MISREAD_IN_URL = r"\?|%(?=[0-9A-Fa-f]{2})"
EXCHANGE_STEPS = {
    "list": "exchange.List",
    "release_assignment": "exchange.Release",
    "collect": "collecting.Collect",
    "release_feedback": "exchange.Return",
}


def configure(c: Config, config_file: str) -> None:
    root = Path(config_file).resolve().parent
    try:
        course = read_settings(root / "course.toml").course
    except (UatError, OSError):
        # nbgrader would drop this whole config and carry on. The hooks report the cause when they run.
        course = None
    find_scripts()
    guard(c, root)
    c.CourseDirectory.root = str(root)
    if re.search(MISREAD_IN_URL, str(root)) and "db_url" not in c.CourseDirectory:
        c.CourseDirectory.db_url = gradebook_url(root)
    c.GenerateAssignment.exporter_class = f"{OURS}.converters.AssignmentExporter"
    c.Autograde.exporter_class = f"{OURS}.converters.AutogradeExporter"
    their_hook = c.Autograde.get("pre_convert_hook")
    c.Autograde.pre_convert_hook = _after(their_hook, f"{OURS}.converters.expect_notebook")
    c.GenerateFeedback.exporter_class = f"{OURS}.converters.FeedbackExporter"
    c.ExportApp.plugin_class = f"{OURS}.export.Export"
    if course:
        _configure_exchange(c, root, course)


def is_configured(config: Config) -> bool:
    return str(config.Autograde.get("exporter_class", "")).startswith(OURS)


def gradebook_url(root: Path) -> str:
    return sqlite_url(root / "gradebook.db")


def sqlite_url(path: Path) -> str:
    """Only what SQLAlchemy would misread is quoted, since `nbgrader db upgrade` takes the rest as a path."""
    return "sqlite:///" + re.sub(MISREAD_IN_URL, lambda sign: quote(sign[0]), str(path))


def existing_course_id(root: Path) -> str:
    """The id under which an nbgrader course releases its assignments, or "" if it has none."""
    try:
        with contextlib.chdir(root):
            config = _site_config()
            config.merge(_stock_config(Path.cwd()))
        # nbgrader still reads it from the first two sections, and lets them win.
        sections = (config.Exchange, config.NbGrader, config.CourseDirectory)
        return next((section["course_id"].strip() for section in sections if "course_id" in section), "")
    except Exception as error:
        raise UatError(f"The nbgrader config of {root} does not load ({error!r}). Mend it first.") from error


def find_scripts() -> None:
    """nbgrader runs `alembic` by name, which fails where the environment is not activated."""
    scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
    if scripts not in path.split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([scripts, path])


def _after(theirs: Any, ours: str) -> Any:
    """One hook that runs both, since nbgrader takes only one and a course's own may affect its marks."""
    if not theirs:
        return ours

    def both(**arguments: Any) -> None:
        try:
            (import_item(theirs) if isinstance(theirs, str) else theirs)(**arguments)
        finally:
            import_item(ours)(**arguments)

    return both


def _configure_exchange(c: Config, root: Path, course: CourseSettings) -> None:
    """Set up the exchange, keeping whatever the site or the lines above ours have set."""
    site = _site_config()

    def unset(section: str, key: str) -> bool:
        return key not in c[section] and key not in site[section]

    if "course_id" not in c.CourseDirectory:
        c.CourseDirectory.course_id = course.id
    if course.exchange or (unset("Exchange", "root") and not STOCK_EXCHANGE.is_dir()):
        c.Exchange.root = str(root / Path(course.exchange or "exchange").expanduser())
    for step, name in EXCHANGE_STEPS.items():
        if unset("ExchangeFactory", step):
            c.ExchangeFactory[step] = f"{OURS}.{name}"


def _site_config() -> Config:
    site = Config()
    for folder in reversed(jupyter_config_path()):  # the first folder has the last word
        site.merge(_stock_config(Path(folder)))
    return site


def _stock_config(folder: Path) -> Config:
    """What a folder's config files set, unless they call us."""
    config = Config()
    loaders: list[tuple[Any, str]] = [(PyFileConfigLoader, "py"), (JSONFileConfigLoader, "json")]
    for loader, suffix in loaders:
        path = folder / f"nbgrader_config.{suffix}"
        if os.access(path, os.R_OK) and __name__ not in path.read_text(errors="replace"):
            config.merge(loader(str(path)).load_config())
    return config
