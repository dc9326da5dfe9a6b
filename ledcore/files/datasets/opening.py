"""What a file, folder or ZIP holds: a whole dataset, or a table whose columns have roles."""

import zipfile
from dataclasses import replace

from ledcore.base.errors import InputError
from ledcore.base.progress import Monitor, silent
from ledcore.base.wording import quoted
from ledcore.dataset import Dataset, origin_of
from ledcore.files import images
from ledcore.files.archives import NPY_MAGIC, ZIP_MAGIC, open_archive, qiime_entry
from ledcore.files.datasets import joins, matrices
from ledcore.files.datasets.folder_items import folder_dataset
from ledcore.files.datasets.item_values import Values
from ledcore.files.folders import Member, open_folder
from ledcore.files.sources import Source, Upload, is_folder, open_file, read_file, source_name
from ledcore.files.tables import names
from ledcore.files.tables.reading import SUFFIXES, read_table
from ledcore.files.tables.sheets import is_workbook

_PLAIN_SUFFIXES = (".txt", ".dat")  # a table only when alone, since texts are named so too
_TABLE_SUFFIXES = set(SUFFIXES) - {*_PLAIN_SUFFIXES, ".zip"}
_DATA_SUFFIXES = {*_TABLE_SUFFIXES, ".npz", ".npy", *matrices.SVMLIGHT_SUFFIXES}
_OLD_OR_ASIDE = (".xls", ".ods", ".json")  # beside another table, these are rarely the data
_MOST_TABLES = 5  # beside photos or texts, that are tried as their labels


def dataset_or_table(
    source: Source,
    monitor: Monitor = silent,
    encoding: str | None = None,
    values: Values | None = None,
    code_page: str | None = None,
) -> Dataset | Upload:
    """The dataset, where its format has no columns to choose; otherwise the file with the table."""
    if _is_collection(source):
        with open_folder(source, encoding) as members:
            wrapped = _wrapped_file(members)
            if wrapped is None:
                dataset = folder_dataset(members, source_name(source), monitor, encoding, code_page)
                return _with_table_beside(dataset, members)
            source = wrapped.taken_from(members)
    found = _arrays_or_table(source, values, encoding)
    if isinstance(found, Dataset) and isinstance(source, Upload):
        found.notes.extend(source.notes)
    return found


def data_file(source: Source) -> Upload:
    """The one file that a dataset's items were read from, out of any folder or ZIP."""
    if _is_collection(source):
        with open_folder(source) as members:
            if wrapped := _wrapped_file(members):
                source = wrapped.taken_from(members)
    return read_file(source)


def _with_table_beside(dataset: Dataset, members: list[Member]) -> Dataset:
    """Take a table that names the folder's files as their metadata."""
    tables = [member for member in members if member.suffix in _TABLE_SUFFIXES]
    best, most = None, 0
    for member in tables if len(tables) <= _MOST_TABLES else []:
        try:
            table = read_table(upload := Upload(member.path, member.read()))
        except InputError:
            continue  # it stays listed among the files that were left out
        if not table.columns or joins.share_found(dataset.ids, table) <= 0.5:
            continue
        is_labelled = any(c.casefold() in names.LABEL_NAMES for c in table.columns)
        if (merit := len(table) + len(dataset) * is_labelled) > most:
            best, most = upload, merit
    if best is None:
        return dataset
    skipped = [entry for entry in dataset.skipped if entry.where != best.name]
    return replace(dataset, skipped=skipped, origin=replace(origin_of(dataset), metadata=best))


def _is_collection(source: Source) -> bool:
    """Whether it is a folder, or a ZIP of files rather than a format that is packed as one."""
    if is_folder(source):
        return True
    with open_file(source) as file:
        if not file.seekable() or file.read(4) not in ZIP_MAGIC:
            return False
        archive = open_archive(file, source_name(source))
        _refuse_other_archives(archive, source_name(source))
        return not (matrices.is_npz(archive) or is_workbook(archive) or qiime_entry(archive))


def _wrapped_file(members: list[Member]) -> Member | None:
    """The data file in a ZIP or folder that holds little else."""
    files = [member for member in members if not member.is_paperwork]
    data = [member for member in files if member.suffix in _DATA_SUFFIXES]
    data = [member for member in data if member.suffix not in _OLD_OR_ASIDE] or data
    if len(data) == 1 and len(files) <= 3:
        return data[0]
    return files[0] if len(files) == 1 and files[0].suffix in _PLAIN_SUFFIXES else None


def _refuse_other_archives(archive: zipfile.ZipFile, name: str) -> None:
    entries = archive.namelist()
    if "manifest.json" in entries and any(entry.endswith(".npy") for entry in entries):
        raise InputError(f"{name} is a model file, not a dataset. Load it as a model.")
    if {"mimetype", "[Content_Types].xml"} & set(entries) and not is_workbook(archive):
        raise InputError(f"{name} is an office document. Save its table as CSV or .xlsx.")
    if (entry := qiime_entry(archive)) and not entry.filename.endswith(".biom"):
        raise InputError(
            f"{name} holds {quoted(entry.filename.rpartition('/')[2])}, not a feature table. Give "
            "the table as the data, a taxonomy as its bin names, and a tree as its tree.",
            options=("bin_names", "tree"),
        )


def _arrays_or_table(
    source: Source, values: Values | None, encoding: str | None
) -> Dataset | Upload:
    with open_file(source) as file:
        if file.seekable() and file.read(4) in ZIP_MAGIC:
            archive = open_archive(file, name := source_name(source))
            if matrices.is_npz(archive):
                return matrices.read_npz(archive, name, values, encoding)
            return read_file(source)
    upload = read_file(source)
    if upload.name.lower().endswith(images.SUFFIXES):
        text = f"{upload.name} is one photo. Give a folder or ZIP with one subfolder per class."
        raise InputError(text)
    if upload.data[257:262] == b"ustar" or upload.data.startswith((b"7z\xbc\xaf", b"Rar!\x1a")):
        raise InputError(f"{upload.name} is not a ZIP archive. Unpack it, or pack it as a ZIP.")
    if upload.data.startswith(NPY_MAGIC):
        return matrices.read_bare_array(upload, values)
    return (
        matrices.read_svmlight(upload, values, encoding) if matrices.is_svmlight(upload) else upload
    )
