"""Column and folder names that say what they hold. Earlier names are the stronger hints."""

import re
import unicodedata
from collections.abc import Sequence

SURE_LABEL_NAMES = ["label", "labels", "class", "category"]
_CLASS_NAMES = [
    *(*SURE_LABEL_NAMES, "target", "species", "topic", "genre", "sentiment", "classe", "clase"),
    *("klasse", "kategorie", "catégorie"),
]
LABEL_NAMES = [*_CLASS_NAMES, "cats", "choices", "group", "type", "y"]
CLASS_WORDS = {*_CLASS_NAMES, "diagnosis", "outcome", "condition", "intent", "polarity"}
TEXT_NAMES = [
    *("text", "texts", "texte", "texto", "body", "content", "document", "review", "sentence"),
    *("message", "comment", "tweet", "abstract", "description"),
]
ID_NAMES = ["id", "index", "#", "row", "no.", "nr", "name", "file", "filename", "item", "sample"]
GROUP_NAMES = [
    *("subject", "patient", "participant", "author", "donor", "host", "individual", "person"),
    *("user", "speaker", "writer", "mouse", "cage", "household", "batch", "session", "reviewer"),
    *("subj", "pid", "volunteer", "customer", "student"),
]
LINEAGE_NAMES = ["taxonomy", "taxon", "lineage", "consensuslineage", "consensus lineage"]
RANKS = ["domain", "kingdom", "phylum", "class", "order", "family", "genus", "species"]
TAXON = r"^([a-zA-Z]|D_\d+)__|^[ACGT]{40,}$|(?i:^(otu|asv|zotu)[_ ]?\d+$)"
RANK_PREFIX = re.compile(r"^([a-zA-Z]|D_\d+)__")
_NO_RANK = re.compile(r"(?i)|na|nan|none|unassigned|unclassified|uncultured.*|unknown|_*")
# Not “none” or “unknown”, which are as often a class.
MISSING = re.compile(r"NA|na|(?i:#?n/a|n\.a\.|<na>|nan|null|unlabell?ed|\?+)|[-–—.]")
_FINER_CLASS = re.compile(r"sub(type|class|category|topic|genre)|rating|stars?|score|grade|stage")
_VECTOR = re.compile(r"(?i)(.*[ _.-])?(emb(ed(ding)?)?|vec(tor)?|dim|latent)s?([ _.-]?\d+)?")
_ID_ENDING = re.compile(r"(?i:.*[ _.-](id|no|nr|number)|unnamed: \d+)|.*[a-z]I[dD]")
_BIN_NOUN = re.compile(
    r"(?i)#? ?(otu|asv|zotu|feature|taxon|taxa|taxonomy|clade|gene|term|bin)s?([ _.-]?(id|name)s?)?"
)
_DECLARATION = re.compile(
    r"(?i)[cdst]|continuous|discrete|string|time|class|meta|ignore|weight|categorical|numeric"
    r"|nominal|int(eger|\d\d)?|float(\d\d)?|double|varchar(\(\d+\))?|str|text|bool(ean)?|object"
    r'|<\w+>|#\w+:\w+|\{".*\}|((class|meta) )?\w+=\w+'
)
_DATE = re.compile(r"(?i)(^|[ _.-])(date|datum|fecha)($|[ _.-])")
_TOTAL = re.compile(
    r"(?i)((grand|row|column|sub) ?)?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|mean"
    r"|average|итого|合计|合計) ?:?"
)
_PART = re.compile(
    r"(?i)(?:.*[-_ ])?(?:(train)(?:ing)?|(test|h[eo]ld-?out)(?:ing)?|(e?val|dev)(?:id|idation)?)"
    r"(?:[-_ ]?(?:set|data|images))?"
)


def tidied(name: str) -> str:
    """With single spaces, and with accents composed."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def is_id_name(name: str) -> bool:
    return name.casefold() in ID_NAMES or bool(_ID_ENDING.fullmatch(name))


def is_known_name(cell: str) -> bool:
    is_listed = len(cell) > 1 and cell.casefold() in (*LABEL_NAMES, *TEXT_NAMES, *ID_NAMES)
    return is_listed or (len(cell) < 30 and words(cell)[1:][-1:] == ["id"]) or names_bins(cell)


def words(name: str) -> list[str]:
    """The words of a column's name, in lower case.

    >>> words("#SampleID"), words("days-since_start")
    (['sample', 'id'], ['days', 'since', 'start'])
    """
    return re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_group_name(name: str) -> bool:
    """Such as `subject`, `host_subject_id` or `Patient No`, but not `patient age`."""
    parts = [word for word in words(name) if word not in ("id", "no", "nr", "number", "name")]
    return bool(parts) and parts[-1] in GROUP_NAMES


def describes_class(name: str) -> bool:
    """Such as `fine_label`, `subtype` or `rating`."""
    return any(word in CLASS_WORDS or _FINER_CLASS.fullmatch(word) for word in words(name))


def is_vector_name(name: str) -> bool:
    """Such as `embedding`, `text_vector` or `dim_7`."""
    return bool(_VECTOR.fullmatch(name))


def are_series(columns: Sequence[str]) -> bool:
    """Whether most of these names start alike, as t0, t1 and t2 do."""
    starts = {re.sub(r"\d+", "0", "".join(words(name)[:1])) for name in columns[:50]}
    return 2 * len(starts) < len(columns[:50])


def are_taxa(bins: Sequence[str]) -> bool:
    return 2 * sum(bool(re.search(TAXON, name)) for name in bins[:200]) > len(bins[:200])


def named_ranks(lineage: str) -> list[str]:
    """The ranks that have a name.

    >>> named_ranks("k__Bacteria; p__Firmicutes(100); c__")
    ['Bacteria', 'Firmicutes']
    """
    ranks = (RANK_PREFIX.sub("", rank.strip()) for rank in re.split("[;|]", lineage))
    ranks = (re.sub(r"\(\d+\)$", "", rank) for rank in ranks)
    return [rank.replace("_", " ") for rank in ranks if not _NO_RANK.fullmatch(rank)]


def names_bins(name: str) -> bool:
    """Whether a column of this name lists taxa, genes or terms, rather than items."""
    return bool(_BIN_NOUN.fullmatch(name))


def is_declaration(cell: str) -> bool:
    """Whether a cell below a column's name states its type or role."""
    return len(cell) < 200 and bool(_DECLARATION.fullmatch(cell))


def is_date_name(name: str) -> bool:
    return bool(_DATE.search(name))


def is_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell.strip()))


def split_part(name: str) -> str | None:
    """Which part of a train/test split a cell or folder name stands for, if any.

    >>> [split_part(name) for name in ("Training", "news-test", "dev", "trains")]
    ['train', 'test', 'validation', None]
    """
    found = _PART.fullmatch(name) if len(name) < 80 else None
    return found and ["train", "test", "validation"][(found.lastindex or 1) - 1]


def held_out_part(parts: set[str | None]) -> str | None:
    """The part to test on, if `parts` is a split. Validation counts only where there is no test."""
    if None in parts or "train" not in parts:
        return None
    return next((part for part in ("test", "validation") if part in parts), None)
