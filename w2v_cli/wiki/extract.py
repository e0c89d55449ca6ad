"""The `extract` stage: dumps in, readable text out, one paragraph a line."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from w2v_cli.base.errors import W2VError
from w2v_cli.base.parallel import Compute
from w2v_cli.base.reading import Source, check_inputs, open_source
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import human_bytes, log
from w2v_cli.base.stage import Piece
from w2v_cli.corpus.stage_runner import run_stage
from w2v_cli.wiki import wikicorpus
from w2v_cli.wiki.cleaner import clean
from w2v_cli.wiki.discovery import with_folders_opened
from w2v_cli.wiki.dump import HEAD_BYTES, PageBlock, decode_head, describe, page_blocks
from w2v_cli.wiki.pages import MOST_PAGE_CHARACTERS, Page, pages_in
from w2v_cli.wiki.settings import ExtractSettings
from w2v_cli.wiki.tidy import plain_lines
from w2v_cli.wiki.variants import resolve_variants

# Wikipedia has a long tail of templates. Counting only each block's commonest keeps memory flat.
_TEMPLATES_PER_BLOCK = 100
_TEMPLATES_LISTED = 50


def extract(
    dumps: list[Path],
    output: Path,
    settings: ExtractSettings,
    compute: Compute,
    reuse: bool = False,
) -> Recipe:
    """A folder among `dumps` stands for the parts in it."""
    dumps = with_folders_opened(dumps)
    check_inputs(dumps)
    if settings.engine == "wikicorpus":
        wikicorpus.load()
    # A bad last part should be refused now, not after all the others have been read.
    _one_language(_language_of(path) for path in dumps if path.is_file())
    return run_stage(Extraction(settings), dumps, output, compute, reuse, not settings.limit)


@dataclass(frozen=True)
class Extraction:
    settings: ExtractSettings
    name: str = "extract"

    @property
    def libraries(self) -> tuple[str, ...]:
        return ("gensim",) if self.settings.engine == "wikicorpus" else ()

    def recipe_settings(self) -> dict[str, Any]:
        return asdict(self.settings)

    def blocks(self, sources: Iterable[Source]) -> Iterator[PageBlock]:
        blocks = (block for source in sources for block in page_blocks(source))
        return _first_articles(blocks, self.settings.limit) if self.settings.limit else blocks

    def transform(self, block: PageBlock) -> Piece:
        counts = Counter({f"language:{block.site.language or ''}": 1})
        dropped: Counter[str] = Counter()
        lines: list[str] = []
        articles = 0
        for page in pages_in(block):
            reason = page.reason_to_skip
            if not reason:
                articles += 1
                paragraphs = self._paragraphs(page, block, dropped)
                lines += paragraphs
                reason = None if paragraphs else "only_markup"
            counts[f"skipped:{reason}" if reason else "kept"] += 1
            if articles == block.most_articles:
                break
        text = "\n".join([*lines, ""]).encode()
        counts.update(paragraphs=len(lines), bytes=len(text))
        for template, count in dropped.most_common(_TEMPLATES_PER_BLOCK):
            counts[f"template:{template}"] = count
        return Piece(text, counts)

    def summarise(self, counts: Counter[str]) -> dict[str, Any]:
        skipped = dict(_group(counts, "skipped").most_common())
        reasons = ", ".join(f"{n:,} {reason.replace('_', ' ')}" for reason, n in skipped.items())
        if not counts["kept"]:
            raise W2VError(
                f"The dump holds no article with text (pages: {reasons or 'none'}). "
                "Use a dump of articles, such as zhwiki-latest-pages-articles.xml.bz2."
            )
        language = _one_language(_group(counts, "language"))
        kept = f"{counts['kept']:,} articles, {human_bytes(counts['bytes'])} of text"
        log.info("extract: kept %s. Pages skipped: %s.", kept, reasons or "none")
        if too_large := skipped.get("too_large"):
            most = f"{MOST_PAGE_CHARACTERS:,}"
            log.warning("Skipped %d page(s) of over %s characters.", too_large, most)
        return {
            "language": language,
            "pages": counts["kept"] + sum(skipped.values()),
            "pages_kept": counts["kept"],
            "pages_skipped": skipped,
            "paragraphs": counts["paragraphs"],
            "bytes": counts["bytes"],
            "templates_dropped": dict(_group(counts, "template").most_common(_TEMPLATES_LISTED)),
        }

    def _paragraphs(self, page: Page, block: PageBlock, dropped: Counter[str]) -> list[str]:
        if not page.has_markup:
            return plain_lines(resolve_variants(page.text))
        if self.settings.engine == "wikicorpus":
            return wikicorpus.clean(page.text)
        return clean(page.text, page.title, block.site, dropped)


def _first_articles(blocks: Iterable[PageBlock], wanted: int) -> Iterator[PageBlock]:
    for block in blocks:
        yield replace(block, most_articles=wanted)
        wanted -= sum(not page.reason_to_skip for page in pages_in(block))
        if wanted <= 0:
            return


def _language_of(path: Path) -> str | None:
    with open_source(path) as source:
        return describe(source, decode_head(source.read(HEAD_BYTES)))[1].language


def _one_language(languages: Iterable[str | None]) -> str | None:
    known = sorted(set(filter(None, languages)))
    if len(known) > 1:
        raise W2VError(
            f"The dumps are in different languages ({', '.join(known)}). "
            "Extract each language by itself, with its own --dir or -o."
        )
    return known[0] if known else None


def _group(counts: Counter[str], group: str) -> Counter[str]:
    parts = ((key.partition(":"), count) for key, count in counts.items())
    return Counter({name: count for (kind, _, name), count in parts if kind == group})
