"""Wikitext to readable paragraphs, in a fixed number of passes that are each linear.

The passes follow MediaWiki's own order: what hides markup, then templates, then the rest. Text that
must survive later passes travels as character references, which are decoded last.

To stay linear, a pattern here either bounds its repeats or cannot run past the next place where
it could start. Whatever nests is matched with a stack.
"""

from collections import Counter

from w2v_cli.wiki.layout import drop_tables, paragraphs
from w2v_cli.wiki.links import resolve_links
from w2v_cli.wiki.site import Site
from w2v_cli.wiki.tags import resolve_opaque_tags, strip_formatting
from w2v_cli.wiki.templates import expand_templates
from w2v_cli.wiki.tidy import tidy
from w2v_cli.wiki.variants import resolve_variants


def clean(wikitext: str, title: str, site: Site, dropped: Counter[str]) -> list[str]:
    """A page's paragraphs. Templates that were left out are counted in `dropped`."""
    text = resolve_opaque_tags(wikitext)
    text = expand_templates(text, title, site, dropped)
    text = drop_tables(text)
    text = resolve_links(text, site)
    text = strip_formatting(text)
    text = resolve_variants(text)
    return tidy("\n".join(paragraphs(text)))
