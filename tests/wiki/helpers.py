from collections import Counter
from pathlib import Path
from xml.sax.saxutils import escape

from w2v_cli.wiki.cleaner import clean
from w2v_cli.wiki.site import Site

SAMPLE = Path(__file__).parents[2] / "examples" / "zhwiki-sample.xml"


def cleaned(wikitext, language="zh", title="标题"):
    return "\n".join(clean(wikitext, title, Site(language), Counter()))


def revision(text, timestamp="2020-01-01T00:00:00Z"):
    return f"<revision><timestamp>{timestamp}</timestamp><text>{escape(text)}</text></revision>"


def page(text, title="标题", namespace=0, inner=None):
    inner = revision(text) if inner is None else inner
    return f"<page>\n<title>{title}</title>\n<ns>{namespace}</ns>\n<id>1</id>\n{inner}\n</page>\n"


def dump(*pages, language="zh", schema="0.11", namespaces=""):
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{schema}/" xml:lang="{language}">\n'
        f"<siteinfo><namespaces>{namespaces}</namespaces></siteinfo>\n"
        f"{''.join(pages)}</mediawiki>\n"
    ).encode()


def saved(name, data):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path
